"""What was measured. Readings count only while their batch is stored, so one row's change adds or undoes them all."""

import uuid
from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.translation import number
from residents.models import Resident, User
from risk.feeds import Kind


class BatchQuerySet(models.QuerySet["Batch"]):
    def visible_to(self, user: User) -> Self:
        """A carer sees only their own unfinished batches, since nobody has yet said whose readings those are."""
        if not (user.is_active and user.is_carer):
            return self.none()
        kept = self.exclude(state=Batch.State.DISCARDED)
        if user.is_admin:
            return kept
        named = Part.objects.filter(batch=OuterRef("pk"), resident__isnull=False)
        others = named.exclude(resident__in=Resident.objects.visible_to(user))
        stored = Q(state=Batch.State.STORED)
        return kept.filter((stored & ~Exists(others)) | (~stored & Q(user=user)))


class Batch(models.Model):
    """One file, one request to the API, or one resident's entry on a round or after a fall."""

    class Origin(models.TextChoices):
        FILE = "file", _("Imported")
        FORM = "form", _("Entered")
        FALL = "fall", _("Taken after a fall")
        API = "api", _("Sent through the API")

    class State(models.TextChoices):
        UPLOADING = "uploading", _("Not fully uploaded")
        WAITING = "waiting", _("Waiting to be read")
        READING = "reading", _("Being read")
        QUESTION = "question", _("Needs an answer")
        PREVIEW = "preview", _("Ready to check")
        FAILED = "failed", _("Not imported")
        STORED = "stored", _("Imported")
        DISCARDED = "discarded"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    origin = models.CharField(max_length=4, choices=Origin)
    state = models.CharField(max_length=9, choices=State, db_index=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    stored_at = models.DateTimeField(null=True)

    name = models.CharField(max_length=255, blank=True)
    about = models.ForeignKey(Resident, models.SET_NULL, null=True, related_name="+")
    """Whose file the user said it was."""
    size_bytes = models.BigIntegerField(default=0)
    received_bytes = models.BigIntegerField(default=0)
    """Of the upload that is still in storage."""
    options = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    progress = models.FloatField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    worked_at = models.DateTimeField(default=timezone.now)

    objects = BatchQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        indexes = [models.Index(fields=["origin", "created_at"])]

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.pk])

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.WAITING, self.State.READING)


class Part(models.Model):
    """One person's share of a batch."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="parts")
    person = models.CharField(max_length=200, blank=True)
    """As the file names them."""
    resident = models.ForeignKey(Resident, models.CASCADE, null=True, related_name="parts", db_index=False)
    first_day = models.DateField()
    last_day = models.DateField()
    kinds = models.JSONField()
    """For each kind: how many readings, the lowest and the highest."""

    class Meta:
        ordering = ["person", "pk"]
        indexes = [models.Index(fields=["resident", "last_day"])]

    @property
    def count(self) -> int:
        return sum(count for count, _lowest, _highest in self.kinds.values())

    def contents(self) -> list[tuple[Kind, int, str]]:
        def span(kind: Kind) -> str:
            lowest, highest = (number(round(value, 2), ",g") for value in self.kinds[kind][1:])
            values = (
                lowest if lowest == highest else _("%(lowest)s to %(highest)s") % {"lowest": lowest, "highest": highest}
            )
            return values if kind is Kind.STEPS else f"{values} {kind.unit}"

        return [(kind, self.kinds[kind][0], span(kind)) for kind in Kind if kind in self.kinds]


class PacketQuerySet(models.QuerySet["Packet"]):
    def stored(self) -> Self:
        return self.filter(part__batch__state=Batch.State.STORED, part__resident__isnull=False)


class Packet(models.Model):
    """One day of a part. A watch gives thousands of readings a day, so they share a row."""

    part = models.ForeignKey(Part, models.CASCADE, related_name="packets", db_index=False)
    day = models.DateField()
    series = models.TextField()
    """JSON, as `risk.imports.packets` writes it."""
    digest = models.BigIntegerField(db_index=True)

    objects = PacketQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["part", "day"])]


class CameraDay(models.Model):
    """What one camera counted of a resident from one morning to the next. Only releases before 0.4.0 wrote these."""

    resident = models.ForeignKey(Resident, models.CASCADE, related_name="camera_days", db_index=False)
    day = models.DateField()
    camera_id = models.UUIDField()
    counts = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["resident", "day", "camera_id"], name="one_tally_a_day")]


class GaitDay(models.Model):
    """The walks and rises from a seat that were timed in one daytime, with no time of day."""

    resident = models.ForeignKey(Resident, models.CASCADE, related_name="gait_days", db_index=False)
    day = models.DateField()
    timings = models.JSONField(default=dict)
    """As `risk.activity.gait.Timed` describes."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["resident", "day"], name="one_gait_a_day")]
