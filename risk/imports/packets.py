"""Sorts readings, in whatever order and number, into one packet for each person and day. It does not use Django."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, tzinfo
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from core import translation
from core.translation import gettext as _
from risk.feeds import FeedError, Reading, Span

MAX_PEOPLE = 2000
MAX_A_DAY = 400_000
MAX_READINGS = 30_000_000
_HELD = 100_000
_CLOCKS_DIFFER = timedelta(minutes=10)
_FIRST_YEAR = 1970

Point = tuple[int, float]
"""Seconds since 1970, and the value."""


class Series(NamedTuple):
    kind: str
    device: str
    span: str
    points: list[Point]


class Packed(NamedTuple):
    person: str
    day: str
    series: str
    digest: int


@dataclass
class Contents:
    first_day: date
    last_day: date
    kinds: dict[str, list[float]] = field(default_factory=dict)


def _written(time: datetime) -> str:
    # Django's date formats are not at hand in the process that reads a file.
    months = _("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec").split()
    return f"{time:%d} {months[time.month - 1]} {time:%Y, %H:%M}"


def objection(reading: Reading, now: datetime) -> str | None:
    """Why the reading cannot be true, if it cannot."""
    if reading.time.year < _FIRST_YEAR:
        return _("The year %(year)s is too long ago.") % {"year": reading.time.year}
    if reading.time > now + _CLOCKS_DIFFER:
        return _("%(time)s is in the future.") % {"time": _written(reading.time)}
    return reading.kind.objection(reading.value)


def unpack(text: str) -> list[Series]:
    return [Series(*row) for row in json.loads(text)]


class Packer:
    """Collects readings, spilling them to disk as they grow, and gives them back as one packet a person and day."""

    def __init__(self, zone: tzinfo) -> None:
        self.people: dict[str, Contents] = {}
        self._zone = zone
        self._count = 0
        self._held: dict[tuple[str, date, str, str, str], list[Point]] = defaultdict(list)
        # With no name, SQLite uses a temporary file that nothing else can open.
        self._spill = sqlite3.connect("")
        self._spill.execute("CREATE TABLE runs (person, day, kind, device, span, points)")
        self._spill.execute("CREATE INDEX in_order ON runs (person, day, kind, device, span)")

    def close(self) -> None:
        self._spill.close()

    def add(self, reading: Reading) -> None:
        day = (reading.time if reading.span is Span.DAY else reading.time.astimezone(self._zone)).date()
        value = round(float(reading.value), 3)
        self._describe(reading, day, value)
        key = (reading.person, day, reading.kind, reading.device, reading.span)
        self._held[key].append((int(reading.time.timestamp()), value))
        self._count += 1
        if self._count % _HELD == 0:
            self._set_aside()

    def _describe(self, reading: Reading, day: date, value: float) -> None:
        if (contents := self.people.get(reading.person)) is None:
            if len(self.people) == MAX_PEOPLE:
                raise FeedError(
                    _("This names more than %(limit)s people. Split it up.") % {"limit": translation.number(MAX_PEOPLE)}
                )
            contents = self.people[reading.person] = Contents(day, day)
        contents.first_day, contents.last_day = min(contents.first_day, day), max(contents.last_day, day)
        count, lowest, highest = contents.kinds.get(reading.kind, (0, value, value))
        contents.kinds[reading.kind] = [count + 1, min(lowest, value), max(highest, value)]

    def _set_aside(self) -> None:
        if self._count > MAX_READINGS:
            raise FeedError(
                _("This holds more than %(limit)s readings. Export a shorter time.")
                % {"limit": translation.number(MAX_READINGS)}
            )
        rows = ((*map(str, key), json.dumps(points)) for key, points in self._held.items())
        self._spill.executemany("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)", rows)
        self._held.clear()

    def packets(self) -> Iterator[Packed]:
        self._set_aside()
        runs = self._spill.execute("SELECT * FROM runs ORDER BY person, day, kind, device, span, rowid")
        for (person, day), rows in groupby(runs, itemgetter(0, 1)):
            series: dict[tuple[str, ...], list[Point]] = defaultdict(list)
            count = 0
            for *key, text in rows:
                series[tuple(key[2:])] += (points := json.loads(text))
                if (count := count + len(points)) > MAX_A_DAY:
                    raise FeedError(
                        _("One person has more than %(limit)s readings on %(day)s.")
                        % {"limit": translation.number(MAX_A_DAY), "day": day}
                    )
            # The sort is stable, so readings with a date and no time still pair up by their order.
            listed = [[*key, sorted(points, key=itemgetter(0))] for key, points in series.items()]
            text = json.dumps(listed, separators=(",", ":"))
            yield Packed(person, day, text, int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True))
