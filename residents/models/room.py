from datetime import datetime
from typing import TYPE_CHECKING, Self

from django.db import models
from django.db.models import Q

from residents.models.tuning import TuningOverride

if TYPE_CHECKING:
    from residents.models.user import User


class ViewMode(models.TextChoices):
    """From the most revealing to the least."""

    FULL = "full", "Full picture"
    BLURRED = "blurred", "Blurred"
    FIGURE = "figure", "Figure only"


class Wing(models.Model):
    name = models.CharField(max_length=60, unique=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class RoomQuerySet(models.QuerySet["Room"]):
    def visible_to(self, user: "User") -> Self:
        """The root of every access rule. A room outside any wing belongs to all staff."""
        if not (user.is_active and user.is_carer):
            return self.none()
        return self if user.is_admin else self.filter(Q(wing=None) | Q(wing__in=user.wings.all()))

    def with_occupants(self) -> Self:
        return self.select_related("wing").prefetch_related("residents__absences")


class Room(TuningOverride):
    class Kind(models.TextChoices):
        OWN = "own", "A resident’s own room, or one that residents share"
        COMMON = "common", "A lounge, corridor or other common area"

    name = models.CharField(max_length=60, unique=True)
    wing = models.ForeignKey(Wing, models.PROTECT, null=True, blank=True, related_name="rooms")
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.OWN)

    allow_stills = models.BooleanField("Keep a picture with each alert", default=True)
    allow_clips = models.BooleanField("Keep a clip with each alert", default=True)
    allow_live_view = models.BooleanField("Allow live view during an alert", default=True)
    allow_audio = models.BooleanField("Allow listening for a reply", default=True)
    view_mode = models.CharField("show people as", max_length=8, choices=ViewMode, default=ViewMode.FULL)

    snoozed_until = models.DateTimeField(null=True, editable=False)
    snoozed_by = models.CharField(max_length=80, blank=True, editable=False)

    objects = RoomQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def is_snoozed(self, now: datetime) -> bool:
        return self.snoozed_until is not None and now < self.snoozed_until
