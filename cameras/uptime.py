"""A camera's last days, as bars for a timeline."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from cameras.models import Camera
from cameras.models.camera import FAULTS, Status
from residents.models import Site


@dataclass(frozen=True)
class Bar:
    start_percent: float
    width_percent: float
    tone: str
    label: str


@dataclass(frozen=True)
class Day:
    date: date
    bars: list[Bar]
    watched_percent: float


def midnight(day: date, site: Site) -> datetime:
    """In UTC, where subtracting gives real elapsed time on the days that the clocks change."""
    return datetime.combine(day, time(), site.zone).astimezone(UTC)


def _day(camera: Camera, day: date, site: Site, since: datetime, now: datetime) -> Day:
    start, end = midnight(day, site), midnight(day + timedelta(days=1), site)
    bars, watched = [], timedelta()
    for span in camera.spans.filter(ended_at__gt=start, started_at__lt=end):
        first, last = max(span.started_at, start), min(span.ended_at, end)
        tone = "good" if span.status == Status.WATCHING else "bad" if span.status in FAULTS else "paused"
        label = (
            f"{first.astimezone(site.zone):%H:%M} to {last.astimezone(site.zone):%H:%M}: {span.get_status_display()}"
        )
        bars.append(Bar(100 * (first - start) / (end - start), 100 * (last - first) / (end - start), tone, label))
        watched += (last - first) * (span.status == Status.WATCHING)
    return Day(day, bars, 100 * watched / max(min(end, now) - max(start, since), timedelta(seconds=1)))


def last_week(camera: Camera, site: Site, now: datetime) -> list[Day]:
    days = (site.day_of(now) - timedelta(days=back) for back in range(7))
    first = camera.spans.order_by("started_at").first()
    return [
        _day(camera, day, site, first.started_at, now) for day in days if first and day >= site.day_of(first.started_at)
    ]
