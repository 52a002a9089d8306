"""Figures about falls over a range of days, for the rooms that one user may see."""

import statistics
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Q

from alerts.models import Incident
from alerts.models.incident import CHECKS, FAMILY_MATTERS, Kind, Outcome
from cameras.models import Span
from cameras.models.camera import Status
from cameras.uptime import midnight
from residents.models import Resident, Room, Site, User

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Spread:
    name: str
    count: int
    median: timedelta | None
    longest: timedelta | None


@dataclass(frozen=True)
class Report:
    incidents: list[Incident]
    falls: int
    resident_days: int
    false_alarms: int
    camera_days: float
    without_outcome: int
    by_month: dict[str, int]
    by_hour: dict[str, int]
    by_room: dict[str, int]
    times: list[Spread]

    @property
    def falls_per_1000_days(self) -> float | None:
        return 1000 * self.falls / self.resident_days if self.resident_days else None

    @property
    def false_alarms_per_camera_day(self) -> float | None:
        return self.false_alarms / self.camera_days if self.camera_days else None


def _days(first: date, until: date) -> set[int]:
    return set(range(first.toordinal(), until.toordinal()))


def _days_by_room(resident: Resident, site: Site, first: date, until: date) -> dict[int, int | None]:
    """Each day that they were in, and their room then. The day of arriving counts; the day of leaving does not."""
    days = _days(max(resident.admitted_on, first), min(resident.discharged_on or until, until))
    for absence in resident.absences.all():
        days -= _days(max(absence.left_on, first), min(absence.back_on or until, until))
    stays = list(reversed(resident.stays.all()))
    rooms: dict[int, int | None] = dict.fromkeys(days, stays[0].room_id if stays else None)
    for stay in stays[1:]:
        rooms |= dict.fromkeys(days & _days(max(site.day_of(stay.moved_in_at), first), until), stay.room_id)
    return rooms


def resident_days(user: User, site: Site, first: date, until: date) -> int:
    visible = set(Room.objects.visible_to(user).values_list("pk", flat=True))
    residents = Resident.objects.current(first).filter(admitted_on__lt=until).prefetch_related("absences", "stays")
    rooms = (room for resident in residents for room in _days_by_room(resident, site, first, until).values())
    return sum(user.is_admin or room in visible for room in rooms)


def _camera_days(user: User, start: datetime, end: datetime) -> float:
    spans = Span.objects.filter(
        room__in=Room.objects.visible_to(user), status=Status.WATCHING, ended_at__gt=start, started_at__lt=end
    )
    return sum((min(b, end) - max(a, start)) / _DAY for a, b in spans.values_list("started_at", "ended_at").iterator())


def _spread(name: str, pairs: Iterable[tuple[datetime, datetime | None]]) -> Spread:
    lengths = [(end - start).total_seconds() for start, end in pairs if end]
    if not lengths:
        return Spread(name, 0, None, None)
    return Spread(name, len(lengths), timedelta(seconds=statistics.median(lengths)), timedelta(seconds=max(lengths)))


def build(user: User, first: date, last: date, now: datetime) -> Report:
    site = Site.get()
    until = min(last, site.day_of(now)) + _DAY
    start, end = midnight(first, site), midnight(until, site)
    rows = Incident.objects.visible_to(user).filter(
        room__in=Room.objects.visible_to(user), down_at__gte=start, down_at__lt=end
    )
    rows = rows.filter(FAMILY_MATTERS | Q(kind__in=CHECKS)).exclude(outcome=Outcome.DRILL)
    incidents = list(rows.select_related("room", "resident", "record").order_by("down_at"))
    falls, alerts = [i for i in incidents if i.is_fall], [i for i in incidents if i.kind != Kind.ENTERED]
    local = [fall.down_at.astimezone(site.zone) for fall in falls]
    months, hours = Counter(f"{t:%b %Y}" for t in local), Counter(t.hour for t in local)
    return Report(
        incidents=incidents,
        falls=len(falls),
        resident_days=resident_days(user, site, first, until),
        false_alarms=sum(i.is_detected and i.outcome == Outcome.FALSE_ALARM for i in incidents),
        camera_days=_camera_days(user, start, end),
        without_outcome=sum(not i.outcome for i in incidents),
        by_month={m: months[m] for m in (f"{date.fromordinal(d):%b %Y}" for d in sorted(_days(first, until)))},
        by_hour={f"{hour:02}": hours[hour] for hour in range(24)},
        by_room=dict(Counter(str(fall.room) for fall in falls).most_common()),
        times=[
            _spread("From alert to acknowledged", ((i.alerted_at, i.acknowledged_at) for i in alerts)),
            _spread("From alert to attended", ((i.alerted_at, i.attended_at) for i in alerts)),
            _spread("On the floor, in falls", ((fall.down_at, fall.up_at) for fall in falls)),
        ],
    )
