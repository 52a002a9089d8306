"""Why a rule cannot work. The board asks this of every room every two seconds, so it reads plain values only."""

import uuid
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date

from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from cameras.models import Camera, Zone
from cameras.rules.models import Rule
from cameras.rules.terms import Response, Trigger
from residents.models import Resident, Room
from residents.models.room import dwelling_of
from vision.room.zones import ZoneKind

Rooms = QuerySet[Room] | Collection[int]


class Obstacle(models.TextChoices):
    NO_ROOM = "no_room", _("They have no room.")
    SHARED = "shared", _("The room is shared, and a camera cannot tell residents apart.")
    NO_CAMERA = "no_camera", _("The room has no camera.")
    NO_CONSENT = "no_consent", _("There is no consent for cameras.")
    NO_TIMELINE = "no_timeline", _("A log needs their consent to a timeline of their day.")
    TRIAL = "trial", _("The camera is in trial mode, and calls nobody.")
    MOVED = "moved", _("The camera has moved. An administrator must check its zones.")
    NO_BED = "no_bed", _("No bed is known in this room. An administrator can mark it, on the camera’s page.")
    NO_BATHROOM = "no_bathroom", _("No bathroom door is known. An administrator can mark it, on the camera’s page.")
    NO_DOOR = "no_door", _("No door is known in this room. An administrator can mark one, on the camera’s page.")

    @property
    def on_tile(self) -> str:
        words = {
            Obstacle.NO_ROOM: _("Night rule cannot work: no room"),
            Obstacle.SHARED: _("Night rule cannot work: shared room"),
            Obstacle.NO_CAMERA: _("Night rule cannot work: no camera"),
            Obstacle.NO_CONSENT: _("Night rule cannot work: no consent"),
            Obstacle.NO_TIMELINE: _("Night rule cannot work: no consent to a log"),
            Obstacle.TRIAL: _("Night rule cannot work: trial mode"),
            Obstacle.MOVED: _("Night rule cannot work: camera moved"),
            Obstacle.NO_BED: _("Night rule cannot work: no bed known"),
            Obstacle.NO_BATHROOM: _("Night rule cannot work: no bathroom door known"),
            Obstacle.NO_DOOR: _("Night rule cannot work: no door known"),
        }
        return str(words[self])

    @property
    def is_passing(self) -> bool:
        """The room is fit for the rule, so it may be set now, and works as soon as this is over."""
        return self in (Obstacle.NO_CONSENT, Obstacle.TRIAL, Obstacle.MOVED)

    def allows_setting(self, *, ahead: bool) -> bool:
        """Ahead of time, only a room that is shared, or no room at all, can never do."""
        return self.is_passing or (ahead and self not in (Obstacle.NO_ROOM, Obstacle.SHARED))


_NEEDS: dict[str, tuple[set[str], Obstacle]] = {
    Trigger.SITTING_UP: ({ZoneKind.BED}, Obstacle.NO_BED),
    Trigger.LEFT_BED: ({ZoneKind.BED}, Obstacle.NO_BED),
    Trigger.LEFT_ROOM: ({ZoneKind.DOOR, ZoneKind.EXIT}, Obstacle.NO_DOOR),
    Trigger.NOT_BACK: ({ZoneKind.DOOR}, Obstacle.NO_BATHROOM),
}
"""The kinds of zone of which a trigger needs one."""


@dataclass
class Setting:
    """A room, as far as it bears on whether rules can work there."""

    residents: set[uuid.UUID] = field(default_factory=set)
    is_consented: bool = True
    may_log: bool = True
    has_camera: bool = False
    has_calling_camera: bool = False
    marked: set[str] = field(default_factory=set)
    """The kinds of zone that any of its cameras has. A bed that one has learnt counts too."""
    in_use: set[str] = field(default_factory=set)
    """Those of a camera that is out of trial mode, and has not moved."""

    def obstacle_to_any(self, resident_id: uuid.UUID) -> Obstacle | None:
        if self.residents - {resident_id}:
            return Obstacle.SHARED
        if not self.has_camera:
            return Obstacle.NO_CAMERA
        if not self.is_consented:
            return Obstacle.NO_CONSENT
        return None if self.has_calling_camera else Obstacle.TRIAL

    def obstacle_to(self, trigger: str, response: int, resident_id: uuid.UUID) -> Obstacle | None:
        """Of several, one that does not pass comes first."""
        found = [self.obstacle_to_any(resident_id)]
        if trigger in _NEEDS:
            kinds, missing = _NEEDS[trigger]
            found.append(None if kinds & self.in_use else Obstacle.MOVED if kinds & self.marked else missing)
        if response == Response.LOG and not self.may_log:
            found.append(Obstacle.NO_TIMELINE)
        return min(filter(None, found), key=lambda obstacle: obstacle.is_passing, default=None)

    def add_zone(self, kind: str, *, is_in_use: bool) -> None:
        self.marked.add(kind)
        if is_in_use:
            self.in_use.add(kind)


class Settings:
    """The settings of many rooms, read in three queries."""

    def __init__(self, rooms: Rooms, day: date) -> None:
        self.by_room: dict[int, Setting] = defaultdict(Setting)
        living = Resident.objects.current(day).filter(room__in=rooms, admitted_on__lte=day).order_by()
        for room_id, pk, is_consented, may_log in living.values_list(
            "room", "pk", "consent_monitoring", "consent_timeline"
        ):
            self.by_room[room_id].residents.add(pk)
            self.by_room[room_id].is_consented &= is_consented
            self.by_room[room_id].may_log &= may_log
        cameras = Camera.objects.filter(Q(room__in=rooms) | Q(room__part_of__in=rooms)).order_by()
        for room_id, is_trial, knows_bed in cameras.values_list(
            dwelling_of("room"), "trial", "stored_memory__knows_bed"
        ):
            self.by_room[room_id].has_camera = True
            self.by_room[room_id].has_calling_camera |= not is_trial
            if knows_bed:
                self.by_room[room_id].add_zone(ZoneKind.BED, is_in_use=not is_trial)
        zones = Zone.objects.filter(camera__in=cameras).order_by()
        for room_id, kind, *idle in zones.values_list(
            dwelling_of("camera__room"), "kind", "camera__trial", "camera__has_moved"
        ):
            self.by_room[room_id].add_zone(kind, is_in_use=not any(idle))

    def obstacle(self, trigger: str, response: int, resident_id: uuid.UUID, room_id: int | None) -> Obstacle | None:
        return self.by_room[room_id].obstacle_to(trigger, response, resident_id) if room_id else Obstacle.NO_ROOM


def of_rooms(rooms: Rooms, day: date) -> dict[int, Obstacle]:
    """For each room where a rule of someone who lives there cannot work, the first reason. The tile shows it."""
    rules = Rule.objects.filter(resident__room__in=rooms).order_by()
    rows = set(rules.values_list("resident__room", "resident", "trigger", "response"))
    if not rows:
        return {}
    settings, found = Settings({room_id for room_id, *_ in rows}, day), defaultdict(list)
    for room_id, pk, trigger, response in rows:
        setting = settings.by_room[room_id]
        if pk in setting.residents and (obstacle := setting.obstacle_to(trigger, response, pk)):
            found[room_id].append(obstacle)
    return {room_id: min(each, key=list(Obstacle).index) for room_id, each in found.items()}
