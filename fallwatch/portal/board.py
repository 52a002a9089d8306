"""What the live board shows to one user."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q

from alerts import media
from alerts.models import Delivery, Incident
from alerts.models.incident import Kind
from cameras.models import Camera
from fallwatch.portal import coverage, health
from residents.models import Resident, Room, Site, User
from residents.occupancy import Occupancy


@dataclass(frozen=True)
class Card:
    incident: Incident
    rings: bool
    has_picture: bool
    on_anticoagulants: list[Resident]
    camera: Camera | None

    @property
    def sound(self) -> str:
        return "" if not self.rings else "urgent" if self.incident.is_urgent or self.incident.drill_for_id else "gentle"


@dataclass(frozen=True)
class Tile:
    occupancy: Occupancy
    coverage: coverage.Coverage
    incident: Incident | None
    is_snoozed: bool


def _card(incident: Incident, user: User) -> Card:
    # With nobody named, it could be any of those who live there.
    possible = [incident.resident] if incident.resident else list(incident.occupants.all())
    cameras = incident.room.cameras.all() if incident.room and incident.needs_attending else []
    sighted = {sighting.camera_id for sighting in incident.sightings.all()}
    return Card(
        incident,
        rings=incident.calling and incident.help_asked_by_id != user.pk,
        has_picture=media.may_see(incident, user).stills,
        on_anticoagulants=[resident for resident in possible if resident.anticoagulants],
        camera=max(cameras, key=lambda camera: camera.pk in sighted, default=None),
    )


def cards(user: User) -> list[Card]:
    """The queue: falls before other things, unanswered before answered, and the longest wait first."""
    failing = Delivery.objects.filter(incident=OuterRef("pk"), sent_at=None).exclude(error="")
    incidents = (
        Incident.objects.visible_to(user)
        .unclosed()
        .filter(~Q(kind=Kind.DRILL) | Q(drill_for=user))
        .annotate(has_failing_delivery=Exists(failing.exclude(status=Delivery.Status.DROPPED)))
        .select_related("room__wing", "resident", "help_asked_by")
        .prefetch_related("occupants", "on_their_way", "room__cameras", "sightings")
    )
    queue = [_card(incident, user) for incident in incidents]
    return sorted(
        queue, key=lambda c: (not c.incident.is_urgent, not c.rings, c.incident.state == "attended", c.incident.down_at)
    )


def _natural_order(room: Room) -> tuple[str, str]:
    """Room 2 comes before Room 10."""
    return str(room.wing or ""), re.sub(r"\d+", lambda number: number[0].zfill(8), room.name.casefold())


def tiles(user: User, queue: list[Card], now: datetime) -> list[Tile]:
    rooms = Room.objects.visible_to(user).with_occupants().prefetch_related("cameras")
    incidents = {card.incident.room_id: card.incident for card in reversed(queue) if card.incident.needs_attending}
    day = Site.get().day_of(now)
    occupancies = (Occupancy(room, day) for room in sorted(rooms, key=_natural_order))
    return [Tile(o, coverage.of(o, now), incidents.get(o.room.pk), o.room.is_snoozed(now)) for o in occupancies]


def context(user: User, now: datetime, *, with_rooms: bool) -> dict[str, Any]:
    queue = cards(user)
    result: dict[str, Any] = {
        "cards": queue,
        "ringing": [card for card in queue if card.rings],
        "faults": [fault for fault in health.faults(now).values() if fault],
        "disk_is_full": not media.disk_has_room(),
    }
    if with_rooms:
        result["tiles"] = tiles(user, queue, now)
        result["unwatched"] = sum(tile.coverage.tone == "bad" for tile in result["tiles"])
        result["on_duty"] = User.objects.carers().filter(on_duty=True)
        result["records_to_finish"] = Incident.objects.visible_to(user).awaiting_record().count()
    return result
