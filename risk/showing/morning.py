"""The morning list: who has changed, why, and what to check."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from uuid import UUID

from django.db.models import Min, Q

from cameras.uptime import midnight
from residents.models import Resident, Site, User
from risk import latest
from risk.inference.bands import Level
from risk.latest import Badge
from risk.models import Batch, Part, Score
from risk.scoring import falls
from risk.showing import advice, roll

_NO_SCORE = Badge(None, None, None, None, "")
_REASONS_SHOWN = 4
_LATEST_DAYS = 7
_FEEDS = {"vitals": "vital signs", "activity": "activity"}


@dataclass
class Line:
    resident: Resident
    badge: Badge
    earlier: Sequence[Badge]
    """Of the two days before. Yesterday's alone would hide what changed after yesterday's list was read.

    Readings that have just come in late revise those too, so then it goes back to before them.
    """
    morse: roll.MorseStatus
    has_just_fallen: bool
    reasons: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)

    @property
    def was(self) -> int | None:
        """The earlier score that shows a rise most, or else the highest."""
        values = [badge.value for badge in self.earlier if badge.value is not None]
        if not values or self.badge.value is None:
            return None
        return min(values) if self._differs(min(values)) and self.badge.value > min(values) else max(values)

    def _differs(self, value: int) -> bool:
        then = self.badge._replace(value=value)
        return then.band != self.badge.band or abs((self.badge.value or 0) - value) >= latest.NOTABLE_POINTS

    @property
    def gain(self) -> int:
        was = self.was
        return (self.badge.value or 0) - was if was is not None and self._differs(was) else 0

    @property
    def is_emergency(self) -> bool:
        return self.badge.vitals == Level.EMERGENCY

    @property
    def missing(self) -> str:
        return " or ".join(words for feed, words in _FEEDS.items() if feed not in self.badge.feeds)

    @property
    def change(self) -> str:
        """A score that dropped because a feed went missing has not improved."""
        if self.is_emergency or self.has_just_fallen or self.gain > 0:
            return "worse"
        if any(badge.feeds - self.badge.feeds for badge in self.earlier):
            return "lost"
        if self.was is None and self.badge.value is not None:
            return "new"
        return "better" if self.gain < 0 else ""


def _recent_badges(
    resident_ids: list[UUID], revised_from: dict[UUID, date], day: date
) -> dict[UUID, dict[date, Badge]]:
    late = [pk for pk, first in revised_from.items() if (day - first).days > 2]
    week = Score.objects.filter(resident__in=resident_ids, day__range=(day - timedelta(days=_LATEST_DAYS), day))
    rows = week.filter(Q(day__gte=day - timedelta(days=3)) | Q(resident__in=late))
    result: dict[UUID, dict[date, Badge]] = defaultdict(dict)
    for pk, on, *fields in rows.order_by("day").values_list("resident", "day", *Badge._fields):
        result[pk][on] = Badge(*fields)
    return result


def _revised_from(site: Site, day: date) -> dict[UUID, date]:
    since = midnight(day - timedelta(days=1), site)
    parts = Part.objects.filter(last_day__gt=day - timedelta(days=_LATEST_DAYS))
    new = parts.filter(batch__state=Batch.State.STORED, batch__stored_at__gte=since)
    return dict(new.order_by().values_list("resident").annotate(Min("first_day")))


def lines(user: User, site: Site, now: datetime) -> list[Line]:
    """The highest score first."""
    day = site.day_of(now)
    residents = roll.present(user, day)
    revised_from, statuses = _revised_from(site, day), roll.morse_statuses(residents, site, now)
    badges = _recent_badges([r.pk for r in residents], revised_from, day)
    fallen = falls.since(day - timedelta(days=1), site)

    def line(resident: Resident) -> Line:
        own = badges[resident.pk]
        last = max((on for on in latest.current_days(day) if on in own), default=day)
        days_back = max(2, (last - revised_from.get(resident.pk, last)).days + 1)
        earlier = [badge for on, badge in own.items() if 0 < (last - on).days <= days_back]
        return Line(resident, own.get(last, _NO_SCORE), earlier, statuses[resident.pk], resident.pk in fallen)

    return sorted(map(line, residents), key=lambda line: 1 if line.badge.value is None else -line.badge.value)


def explain(shown: Sequence[Line], day: date) -> None:
    """What is new comes first, since that is why they are on the list."""
    first = day - timedelta(days=2)
    scores = Score.objects.filter(resident__in=[line.resident.pk for line in shown], day__range=(first, day))
    by_resident = defaultdict(list)
    for pk, reasons in scores.order_by("day").values_list("resident", "reasons"):
        by_resident[pk].append(reasons)
    for line in shown:
        *earlier, current = by_resident.get(line.resident.pk) or [[]]
        known = {topic for topic, _ in earlier[0]} if earlier and not line.is_emergency else set()
        known -= {"fall", "possible_fall"} if line.has_just_fallen else set()
        top = sorted(current, key=lambda reason: reason[0] in known)[:_REASONS_SHOWN]
        line.reasons = [text for _, text in top]
        line.checks = [advice.EMERGENCY] if line.is_emergency else advice.checks(topic for topic, _ in top)[:2]
