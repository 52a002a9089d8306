import uuid
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any, Self

from dateutil.relativedelta import relativedelta
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models, transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from residents import device_words
from residents.models.room import Room, ViewMode
from residents.models.site import Site
from residents.models.tuning import TuningOverride

if TYPE_CHECKING:
    from residents.models.user import User

_USUAL_WORDS = gettext_lazy("Leave this and the next empty for the usual words in that language.")
PERMISSIONS = (
    "consent_monitoring",
    "consent_timeline",
    "consent_stills",
    "consent_clips",
    "consent_live_view",
    "consent_live_anytime",
    "consent_audio",
    "consent_family",
    "consent_family_pictures",
    "consent_family_activity",
    "consent_learning",
    "consent_sharing",
)
CONSENT_REVIEWED_EVERY = relativedelta(months=6)
CONSENT = (*PERMISSIONS, "view_mode", "consent_proxy")
HEALTH_DETAILS = (
    "born_on",
    "conditions",
    "medicines",
    "allergies",
    "phone",
    "doctor",
    "next_of_kin",
    "resuscitation",
    "resuscitation_source",
)
PHONE_NUMBER = RegexValidator(
    r"(?a)^\+?\d[\d ]*\d\Z", gettext_lazy("Use only digits and spaces, with or without a + in front.")
)
_OLDEST_YEARS = 125


class Resuscitation(models.TextChoices):
    ATTEMPT = "attempt", gettext_lazy("Attempt CPR")
    DO_NOT_ATTEMPT = "do_not_attempt", gettext_lazy("Do not attempt CPR")


class ResidentQuerySet(models.QuerySet["Resident"]):
    def visible_to(self, user: "User") -> Self:
        if not user.is_active:
            return self.none()
        if user.is_relative:
            return self.filter(relatives=user)
        return self if user.sees_whole_home else self.filter(room__in=Room.objects.visible_to(user))

    def current(self, day: date) -> Self:
        return self.filter(Q(discharged_on=None) | Q(discharged_on__gte=day))


class Resident(TuningOverride):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(gettext_lazy("name"), max_length=80)
    room = models.ForeignKey(
        Room, models.PROTECT, null=True, blank=True, related_name="residents", verbose_name=gettext_lazy("room")
    )
    admitted_on = models.DateField(gettext_lazy("admitted on"), default=timezone.localdate)
    discharged_on = models.DateField(gettext_lazy("discharged on"), null=True, blank=True)
    anticoagulants = models.BooleanField(gettext_lazy("Takes anticoagulants (shown on every alert)"), default=False)
    sits_on_floor = models.BooleanField(
        gettext_lazy("Likes to sit on the floor: alert only if they lie there, or go down hard"), default=False
    )
    floor_check_min = models.PositiveSmallIntegerField(
        gettext_lazy("If they sit on the floor, ask for a check after (minutes)"),
        default=30,
        blank=True,
        validators=[MinValueValidator(5), MaxValueValidator(240)],
    )
    care_notes = models.TextField(
        gettext_lazy("care notes"),
        blank=True,
        max_length=2000,
        help_text=gettext_lazy("Staff see these. Relatives do not."),
    )

    born_on = models.DateField(gettext_lazy("date of birth"), null=True, blank=True)
    allergies = models.CharField(
        gettext_lazy("allergies"),
        max_length=300,
        blank=True,
        help_text=gettext_lazy("If they have none, write that. Left empty, it reads “Not recorded”."),
    )
    doctor = models.CharField(gettext_lazy("doctor, and their phone number"), max_length=200, blank=True)
    next_of_kin = models.CharField(gettext_lazy("next of kin, and their phone number"), max_length=200, blank=True)
    phone = models.CharField(
        gettext_lazy("their own phone number"), max_length=24, blank=True, validators=[PHONE_NUMBER]
    )
    conditions = models.CharField(gettext_lazy("medical conditions"), max_length=300, blank=True)
    medicines = models.CharField(gettext_lazy("medicines"), max_length=500, blank=True)
    resuscitation = models.CharField(
        gettext_lazy("resuscitation decision"), max_length=16, choices=Resuscitation, blank=True
    )
    resuscitation_source = models.CharField(
        gettext_lazy("who made that decision, when, and where the signed form is"), max_length=300, blank=True
    )

    consent_monitoring = models.BooleanField(gettext_lazy("Cameras may watch for falls"), default=False)
    consent_timeline = models.BooleanField(
        gettext_lazy("A timeline of their day may be kept for staff: when they were in bed, up or out"), default=False
    )
    consent_stills = models.BooleanField(gettext_lazy("A picture may be kept with each alert"), default=False)
    consent_clips = models.BooleanField(gettext_lazy("A clip of 30 seconds may be kept with each alert"), default=False)
    consent_live_view = models.BooleanField(gettext_lazy("Staff may look in live during an alert"), default=False)
    consent_live_anytime = models.BooleanField(
        gettext_lazy("Staff may also look in live at other times"), default=False
    )
    consent_audio = models.BooleanField(
        gettext_lazy("The room’s device may listen for a reply after a fall"), default=False
    )
    consent_family = models.BooleanField(
        gettext_lazy("Relatives may be told how they are, and about falls"), default=False
    )
    consent_family_pictures = models.BooleanField(
        gettext_lazy("Relatives may see what staff see of an alert"), default=False
    )
    consent_family_activity = models.BooleanField(
        gettext_lazy("Relatives may see their daily activity: where they are, and when they were up"), default=False
    )
    consent_learning = models.BooleanField(
        gettext_lazy("Pictures of their alerts may be used to improve this home’s detector"), default=False
    )
    consent_sharing = models.BooleanField(
        gettext_lazy("Other systems in the home may be told where they are, their fall risk and their name"),
        default=False,
    )
    view_mode = models.CharField(gettext_lazy("show them as"), max_length=8, choices=ViewMode, default=ViewMode.FULL)
    consent_proxy = models.CharField(
        gettext_lazy("if the resident cannot consent, who did"),
        max_length=160,
        blank=True,
        help_text=gettext_lazy(
            "Their name and authority, such as a power of attorney. Leave empty if the resident consented."
        ),
    )
    consent_recorded_at = models.DateTimeField(null=True, editable=False)
    consent_review_on = models.DateField(null=True, editable=False)
    """The day that was chosen at the last review. `consent_due_on` also covers those who have had none."""

    voice_on = models.BooleanField(
        gettext_lazy("The room’s device may speak after a fall"),
        default=True,
        help_text=gettext_lazy("A voice can frighten someone with dementia."),
    )
    voice_language = models.CharField(
        gettext_lazy("language"), max_length=2, choices=device_words.LANGUAGES, default="en"
    )
    voice_question = models.CharField(gettext_lazy("what it asks"), max_length=200, blank=True, help_text=_USUAL_WORDS)
    voice_reassurance = models.CharField(gettext_lazy("what it says when help is coming"), max_length=200, blank=True)
    may_pause = models.BooleanField(
        gettext_lazy("They may pause the camera for 15 minutes, for privacy"), default=False
    )

    changed_by: "User | None" = None
    """Set before saving, to put a name to a change of consent."""
    moved_at: datetime | None = None
    """Set before saving, to date a change of room that did not happen just now."""

    objects = ResidentQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        """Every way of changing a resident passes here, so the history of consent and of moves has no gaps."""
        stored = Resident.objects.select_for_update().filter(pk=self.pk).first()
        before = (stored or Resident()).consent
        is_first_answer = self.consent_recorded_at and not (stored and stored.consent_recorded_at)
        is_new_consent = is_first_answer or self.consent != before
        now = timezone.now()
        if is_new_consent:
            self.consent_recorded_at = now
        super().save(*args, **kwargs)
        if is_new_consent:
            self.consent_records.create(at=now, by=self.changed_by, before=before, after=self.consent)
        self._record_move(min(self.moved_at or now, now))
        self.moved_at = None

    def _record_move(self, at: datetime) -> None:
        if not self._has_moved:
            return
        if last := self.stays.first():
            last.moved_out_at = min(last.moved_out_at or at, at)
            if at <= last.moved_in_at:
                # The first stay began at the admission, however much later it was typed in.
                admitted_at = datetime.combine(self.admitted_on, time(), Site.get().zone)
                is_first = self.stays.count() == 1
                last.moved_in_at = min(admitted_at, at - timedelta(seconds=1)) if is_first else last.moved_in_at
                at = last.moved_out_at = max(at, last.moved_in_at)
            last.save()
        if self.room:
            self.stays.create(room=self.room, moved_in_at=at)

    @property
    def consent(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in CONSENT}

    @property
    def consent_due_on(self) -> date | None:
        """None if they have never been asked."""
        if self.consent_review_on or not self.consent_recorded_at:
            return self.consent_review_on
        return timezone.localdate(self.consent_recorded_at) + CONSENT_REVIEWED_EVERY

    def is_consent_due(self, today: date) -> bool:
        return (self.consent_due_on or today) <= today

    @property
    def age(self) -> int | None:
        return relativedelta(timezone.localdate(), self.born_on).years if self.born_on else None

    def get_absolute_url(self) -> str:
        return reverse("resident", args=[self.pk])

    def clean(self) -> None:
        if self.discharged_on and self.admitted_on and self.discharged_on < self.admitted_on:
            raise ValidationError({"discharged_on": _("The discharge cannot come before the admission.")})
        if self.born_on and (self.born_on > timezone.localdate() or (self.age or 0) > _OLDEST_YEARS):
            raise ValidationError({"born_on": _("Nobody living was born on that day. Check the year.")})
        if self.resuscitation == Resuscitation.DO_NOT_ATTEMPT and not self.resuscitation_source:
            raise ValidationError({"resuscitation_source": _("An ambulance crew will ask for the signed form.")})
        if self.room and self.room.why_not_habitable:
            raise ValidationError({"room": self.room.why_not_habitable})
        if self.moved_at and self.admitted_on and self._has_moved:
            self.check_move(self.moved_at, after=self.stays.first(), field="moved_at")

    @property
    def _has_moved(self) -> bool:
        return self.stays.filter(moved_out_at=None).values_list("room", flat=True).first() != self.room_id

    def check_move(self, at: datetime, after: "Stay | None", field: str = "") -> None:
        """`after` is the stay that the move ends. The first stay has no time of its own to come after."""
        problem = ""
        if at > timezone.now() + timedelta(minutes=1):
            problem = _("That is in the future. Record the move once it has happened.")
        elif Site.get().day_of(at) < self.admitted_on:
            problem = _("That is before they were admitted.")
        elif after and after != self.stays.last() and at < after.moved_in_at.replace(second=0, microsecond=0):
            problem = _("That is before their move to %(room)s. Correct that move first.") % {"room": after.room}
        if problem:
            raise ValidationError({field: problem} if field else problem)

    def lives_here_on(self, day: date) -> bool:
        return self.admitted_on <= day <= (self.discharged_on or day)

    def is_away_on(self, day: date) -> bool:
        """For the whole day. On the day of leaving or returning they may well be in."""
        return any(a.left_on < day < (a.back_on or date.max) for a in self.absences.all())

    def absence_on(self, day: date) -> "Absence | None":
        """What screens show as "Away": from the day of leaving, until the day of coming back."""
        return next((absence for absence in self.absences.all() if absence.covers(day)), None)

    def room_at(self, moment: datetime) -> Room | None:
        """Where they lived then. The first stay reaches back to the admission."""
        stays = list(self.stays.all())
        if not stays:
            return self.room
        lasting = [stay for stay in stays if stay.moved_out_at is None or moment < stay.moved_out_at]
        return lasting[-1].room if lasting else None


class StayQuerySet(models.QuerySet["Stay"]):
    def room_at(self, resident: object, moment: object) -> models.Subquery:
        """`Resident.room_at` for a query, giving the room's id. Either argument may be an OuterRef."""
        lasting = self.filter(Q(moved_out_at=None) | Q(moved_out_at__gt=moment), resident=resident)
        return models.Subquery(lasting.order_by("moved_in_at", "pk").values("room")[:1])


class Stay(models.Model):
    """The time for which a resident had one room."""

    resident = models.ForeignKey(Resident, models.CASCADE, related_name="stays")
    room = models.ForeignKey(Room, models.PROTECT, related_name="stays")
    moved_in_at = models.DateTimeField(default=timezone.now)
    moved_out_at = models.DateTimeField(null=True)

    objects = StayQuerySet.as_manager()

    class Meta:
        ordering = ["-moved_in_at", "-pk"]


class Absence(models.Model):
    resident = models.ForeignKey(Resident, models.CASCADE, related_name="absences")
    left_on = models.DateField(gettext_lazy("left on"), default=timezone.localdate)
    back_on = models.DateField(
        gettext_lazy("back on"), null=True, blank=True, help_text=gettext_lazy("Leave empty if it is not known yet.")
    )
    reason = models.CharField(gettext_lazy("reason"), max_length=80, blank=True)

    class Meta:
        ordering = ["-left_on"]

    def covers(self, day: date) -> bool:
        return self.left_on <= day < (self.back_on or date.max)

    def clean(self) -> None:
        if not self.left_on:
            return
        if self.back_on and self.back_on < self.left_on:
            raise ValidationError({"back_on": _("The return cannot come before the departure.")})
        others = self.resident.absences.exclude(pk=self.pk).filter(Q(back_on=None) | Q(back_on__gt=self.left_on))
        if others.filter(left_on__lt=self.back_on or date.max).exists():
            raise ValidationError(_("Another absence already covers some of these days. End or correct that one."))
