"""What other systems may be told of each room. Whatever is about a person needs everyone's consent there."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from alerts.models import Incident
from alerts.models.incident import DETECTED, Kind
from cameras.models import Camera
from cameras.models.camera import Status, current_status
from cameras.states import rooms as states
from cameras.status import coverage
from residents.models import Resident, Room, Site
from residents.occupancy import around_on
from risk import latest
from risk.inference.bands import Band
from vision.room.states import State

_FALLS = (*DETECTED, Kind.STILL_DOWN)


@dataclass(frozen=True)
class Report:
    room: Room
    is_covered: bool
    has_fall: bool
    """From the alert until its incident is closed."""
    is_shared: bool
    """Without this, the three below are empty."""
    state: State | None
    names: tuple[str, ...]
    band: Band | None


def _statuses(now: datetime) -> dict[int, set[Status]]:
    found = defaultdict(set)
    for room_id, status, reported_at, is_trial in Camera.objects.values_list("room", "status", "reported_at", "trial"):
        current = current_status(status, reported_at, now)
        found[room_id].add(Status.TRIAL if is_trial and current is coverage.COVERING else current)
    return found


def _people(now: datetime, site: Site) -> dict[int | None, list[Resident]]:
    """By room, with those who are about to come or only just gone, as for pictures."""
    day, found = site.day_of(now), defaultdict(list)
    around = around_on(day)
    for each in around.only("name", "room", "consent_monitoring", "consent_sharing", "admitted_on", "discharged_on"):
        found[each.room_id].append(each)
    return found


def read(now: datetime, *, with_risk: bool = False) -> list[Report]:
    """For each room that has a camera or a fall, in a few queries whatever the size of the home."""
    site, statuses = Site.get(), _statuses(now)
    falls = set(Incident.objects.unclosed().filter(kind__in=_FALLS).values_list("room", flat=True))
    rooms = [room for room in Room.objects.all() if room.pk in statuses or room.pk in falls]
    people, present, day = _people(now, site), states.present_in(Room.objects.all(), now), site.day_of(now)
    scores, reports = latest.scores(None, day) if with_risk else {}, []
    for room in rooms:
        around = people[room.dwelling_id]
        living = [each for each in around if each.lives_here_on(day)]
        is_watched = not room.is_snoozed(now) and all(each.consent_monitoring for each in living)
        is_shared = bool(living) and all(each.consent_monitoring and each.consent_sharing for each in around)
        is_covered = is_watched and coverage.cover_of(set(statuses[room.pk])) is coverage.Cover.WHOLE
        bands = [band for each in living if each.pk in scores and (band := scores[each.pk].band) is not None]
        reports.append(
            Report(
                room,
                is_covered,
                has_fall=room.pk in falls,
                is_shared=is_shared,
                state=(present[room.pk].state if is_covered else State.UNKNOWN) if is_shared else None,
                names=tuple(each.name for each in living if is_shared),
                band=max(bands, default=None) if is_shared else None,
            )
        )
    return reports
