import uuid
from datetime import date
from typing import TYPE_CHECKING, Any, Self

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from residents import phrases
from residents.models.room import Room, ViewMode
from residents.models.tuning import TuningOverride

if TYPE_CHECKING:
    from residents.models.user import User

_USUAL_WORDS = "Leave this and the next empty for the usual words in that language."


class ResidentQuerySet(models.QuerySet["Resident"]):
    def visible_to(self, user: "User") -> Self:
        if not user.is_active:
            return self.none()
        if not user.is_carer:
            return self.filter(relatives=user)
        return self if user.is_admin else self.filter(room__in=Room.objects.visible_to(user))

    def current(self, day: date) -> Self:
        return self.filter(Q(discharged_on=None) | Q(discharged_on__gte=day))


class Resident(TuningOverride):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=80)
    room = models.ForeignKey(Room, models.PROTECT, null=True, blank=True, related_name="residents")
    admitted_on = models.DateField(default=timezone.localdate)
    discharged_on = models.DateField(null=True, blank=True)
    anticoagulants = models.BooleanField("Takes anticoagulants (shown on every alert)", default=False)
    sits_on_floor = models.BooleanField(
        "Likes to sit on the floor: alert only if they lie there, or go down hard", default=False
    )
    care_notes = models.TextField(blank=True, max_length=2000, help_text="Staff see these. Relatives do not.")

    consent_monitoring = models.BooleanField("Cameras may watch for falls", default=False)
    consent_stills = models.BooleanField("A picture may be kept with each alert", default=False)
    consent_clips = models.BooleanField("A clip of 30 seconds may be kept with each alert", default=False)
    consent_live_view = models.BooleanField("Staff may look in live during an alert", default=False)
    consent_live_anytime = models.BooleanField("Staff may also look in live at other times", default=False)
    consent_audio = models.BooleanField("The room’s device may listen for a reply after a fall", default=False)
    consent_family = models.BooleanField("Relatives may be told how they are, and about falls", default=False)
    consent_family_pictures = models.BooleanField("Relatives may see what staff see of an alert", default=False)
    consent_learning = models.BooleanField(
        "Pictures of their alerts may be used to improve this home’s detector", default=False
    )
    view_mode = models.CharField("show them as", max_length=8, choices=ViewMode, default=ViewMode.FULL)
    consent_proxy = models.CharField(
        "if the resident cannot consent, who did",
        max_length=160,
        blank=True,
        help_text="Their name and authority, such as a power of attorney. Leave empty if the resident consented.",
    )
    consent_recorded_at = models.DateTimeField(null=True, editable=False)

    voice_on = models.BooleanField(
        "The room’s device may speak after a fall",
        default=True,
        help_text="A voice can frighten someone with dementia.",
    )
    voice_language = models.CharField("language", max_length=2, choices=phrases.LANGUAGES, default="en")
    voice_question = models.CharField("what it asks", max_length=200, blank=True, help_text=_USUAL_WORDS)
    voice_reassurance = models.CharField("what it says when help is coming", max_length=200, blank=True)
    may_pause = models.BooleanField("They may pause the camera for 15 minutes, for privacy", default=False)

    objects = ResidentQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        stay = self.stays.filter(moved_out_at=None)
        if stay.values_list("room", flat=True).first() != self.room_id:
            stay.update(moved_out_at=timezone.now())
            if self.room:
                self.stays.create(room=self.room)

    def get_absolute_url(self) -> str:
        return reverse("resident", args=[self.pk])

    def clean(self) -> None:
        if self.discharged_on and self.admitted_on and self.discharged_on < self.admitted_on:
            raise ValidationError({"discharged_on": "The discharge cannot come before the admission."})
        if self.room and self.room.kind == Room.Kind.COMMON:
            raise ValidationError({"room": f"{self.room} is a common area. Nobody lives there."})

    def lives_here_on(self, day: date) -> bool:
        return self.admitted_on <= day <= (self.discharged_on or day)

    def is_away_on(self, day: date) -> bool:
        """For the whole day. On the day of leaving or returning they may well be in."""
        return any(a.left_on < day < (a.back_on or date.max) for a in self.absences.all())


class Stay(models.Model):
    resident = models.ForeignKey(Resident, models.CASCADE, related_name="stays")
    room = models.ForeignKey(Room, models.PROTECT, related_name="stays")
    moved_in_at = models.DateTimeField(default=timezone.now)
    moved_out_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-moved_in_at"]


class Absence(models.Model):
    resident = models.ForeignKey(Resident, models.CASCADE, related_name="absences")
    left_on = models.DateField(default=timezone.localdate)
    back_on = models.DateField(null=True, blank=True, help_text="Leave empty if it is not known yet.")
    reason = models.CharField(max_length=80, blank=True)

    class Meta:
        ordering = ["-left_on"]

    def clean(self) -> None:
        if self.back_on and self.left_on and self.back_on < self.left_on:
            raise ValidationError({"back_on": "The return cannot come before the departure."})
