import re
from datetime import datetime
from typing import TYPE_CHECKING, Self

from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.dispatch import Signal
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from residents.models.tuning import TuningOverride
from sheets import vocabulary

if TYPE_CHECKING:
    from residents.models.user import User

_CODE = re.compile(r"([^\W\d_]{1,2}[-.]?|[^\W\d_] )?\d+([-./]\d+)*( ?[^\W\d_])?|[^\W\d_]")
"""A name such as 10, 10a, G-3, 1.04 or B, which says nothing when it stands alone in a sentence."""
ROOMS_DEVICE = gettext_noop("the room’s device")

wing_merged = Signal()
"""Sent with `wing` and `into` just before a wing is removed. `into` is None if its rooms are left with no wing."""


class SortKey(models.CharField):
    """The row's name with its numbers padded, so that the database puts 2 before 10."""

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        name: str = vars(model_instance)["name"]
        words = f"room {name}" if _CODE.fullmatch(name) else name
        key = re.sub(r"\d+", lambda number: number[0].zfill(8), words.casefold())[: self.max_length]
        setattr(model_instance, self.attname, key)
        return key


def room_title(name: str) -> str:
    return _("Room %(name)s") % {"name": name} if _CODE.fullmatch(name) else name


def room_key(name: str) -> str:
    """The same for “10”, “Room 10” and “Zimmer 10”, whoever is reading."""
    rest = re.sub(rf"^({vocabulary.ROOM_WORDS})[. ]+", "", name.casefold())
    return rest if _CODE.fullmatch(rest) else name.casefold()


class ViewMode(models.TextChoices):
    """From the most revealing to the least."""

    FULL = "full", gettext_lazy("Full picture")
    BLURRED = "blurred", gettext_lazy("Blurred")
    FIGURE = "figure", gettext_lazy("Figure only")

    @property
    def sentence(self) -> str:
        return {
            ViewMode.FULL: _("Shown as: full picture."),
            ViewMode.BLURRED: _("Shown as: blurred."),
            ViewMode.FIGURE: _("Shown as: figure only."),
        }[self]


class Wing(models.Model):
    name = models.CharField(gettext_lazy("name"), max_length=60, unique=True)
    sort_key = SortKey(max_length=300, blank=True, editable=False)

    class Meta:
        ordering = ["sort_key", "name"]
        verbose_name = gettext_lazy("wing")

    def __str__(self) -> str:
        return self.name


def occupants_by(path: str) -> tuple[str, str]:
    """What to prefetch for `Occupancy`. `path` leads to the room, as in "room__"."""
    return f"{path}residents__absences", f"{path}part_of__residents__absences"


def dwelling_of(path: str) -> Coalesce:
    """`Room.dwelling_id` for a query. `path` names the room, as in "camera__room"."""
    return Coalesce(f"{path}__part_of", path, output_field=models.IntegerField())


class RoomQuerySet(models.QuerySet["Room"]):
    def visible_to(self, user: "User") -> Self:
        """The root of every access rule. A room outside any wing belongs to all staff."""
        if not (user.is_active and user.reads_records):
            return self.none()
        return self if user.sees_whole_home else self.filter(Q(wing=None) | Q(wing__in=user.wings.all()))

    def with_occupants(self) -> Self:
        return self.select_related("wing").prefetch_related(*occupants_by(""))

    def habitable(self) -> Self:
        """Those that a resident can be given. The other rooms of a dwelling come with its main one."""
        return self.filter(kind=Room.Kind.OWN, part_of=None)

    def of_dwelling(self, main_id: int) -> Self:
        return self.filter(Q(pk=main_id) | Q(part_of=main_id))


class Room(TuningOverride):
    class Kind(models.TextChoices):
        OWN = "own", gettext_lazy("A resident’s own room, or one that residents share")
        COMMON = "common", gettext_lazy("A lounge, corridor or other common area")

    name = models.CharField(gettext_lazy("name"), max_length=60, unique=True)
    sort_key = SortKey(max_length=300, blank=True, editable=False)
    wing = models.ForeignKey(
        Wing, models.PROTECT, null=True, blank=True, related_name="rooms", verbose_name=gettext_lazy("wing")
    )
    kind = models.CharField(gettext_lazy("kind"), max_length=8, choices=Kind, default=Kind.OWN)
    part_of = models.ForeignKey("self", models.PROTECT, null=True, editable=False, related_name="parts")
    """The main room of its dwelling, which is the one that its residents are entered in."""
    joined_at = models.DateTimeField(null=True, editable=False)
    """What happened here before this was nobody's, and nobody's consent reaches back to it."""

    allow_stills = models.BooleanField(gettext_lazy("Keep a picture with each alert"), default=True)
    allow_clips = models.BooleanField(gettext_lazy("Keep a clip with each alert"), default=True)
    allow_live_view = models.BooleanField(gettext_lazy("Allow live view during an alert"), default=True)
    allow_audio = models.BooleanField(gettext_lazy("Allow listening for a reply"), default=True)
    view_mode = models.CharField(gettext_lazy("show people as"), max_length=8, choices=ViewMode, default=ViewMode.FULL)

    snoozed_until = models.DateTimeField(null=True, editable=False)
    snoozed_by = models.CharField(max_length=80, blank=True, editable=False)
    snoozed_by_resident = models.BooleanField(default=False, editable=False)
    """The snooze is the resident's own pause, which the room's device may end. It may not end one by staff."""

    objects = RoomQuerySet.as_manager()

    class Meta:
        ordering = ["sort_key", "name"]
        verbose_name = gettext_lazy("room")

    def __str__(self) -> str:
        return self.title

    @property
    def title(self) -> str:
        return room_title(self.name)

    @property
    def dwelling(self) -> "Room":
        """Its dwelling's main room. Most rooms stand alone, and are their own."""
        return self.part_of or self

    @property
    def dwelling_id(self) -> int:
        return self.part_of_id or self.pk

    @property
    def why_not_habitable(self) -> str:
        if self.part_of:
            text = _("%(room)s is part of a dwelling. Its residents are entered in %(main)s.")
            return text % {"room": self, "main": self.part_of}
        is_common = self.kind == Room.Kind.COMMON
        return _("%(room)s is a common area. Nobody lives there.") % {"room": self} if is_common else ""

    @property
    def snoozed_by_in_words(self) -> str:
        return _(ROOMS_DEVICE) if self.snoozed_by_resident else self.snoozed_by

    def is_snoozed(self, now: datetime) -> bool:
        return self.snoozed_until is not None and now < self.snoozed_until
