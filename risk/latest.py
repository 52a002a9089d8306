"""Each resident's current score, in brief."""

import uuid
from collections.abc import Collection
from datetime import date, timedelta
from typing import NamedTuple

from risk.inference.bands import Band
from risk.models import Score

NOTABLE_POINTS = 5


class Badge(NamedTuple):
    value: int | None
    vitals: int | None
    activity: int | None
    trend: int | None
    headline: str

    @classmethod
    def of(cls, score: Score) -> "Badge":
        return cls(*(getattr(score, name) for name in cls._fields))

    @property
    def band(self) -> Band | None:
        return None if self.value is None else Band.of_score(self.value)

    @property
    def tone(self) -> str:
        return "unknown" if self.band is None else self.band.name.lower()

    @property
    def feeds(self) -> set[str]:
        return {name for name in ("vitals", "activity") if getattr(self, name) is not None}

    @property
    def basis(self) -> str:
        return f"{self.feeds.pop()} only" if len(self.feeds) == 1 else ""

    @property
    def trend_words(self) -> str:
        if self.trend is None:
            return ""
        if abs(self.trend) < NOTABLE_POINTS:
            return "steady"
        return f"↑ {self.trend} this week" if self.trend > 0 else f"↓ {-self.trend} this week"


def current_days(day: date) -> list[date]:
    """Yesterday's score stands while today's is being worked out. An older one is no score."""
    return [day - timedelta(days=1), day]


def scores(resident_ids: Collection[uuid.UUID] | None, day: date) -> dict[uuid.UUID, Badge]:
    """In one query. With no ids, for everyone."""
    rows = Score.objects.filter(day__in=current_days(day)).order_by("day")
    if resident_ids is not None:
        rows = rows.filter(resident__in=resident_ids)
    return {pk: Badge(*fields) for pk, *fields in rows.values_list("resident", *Badge._fields)}
