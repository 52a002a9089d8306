"""What holds for a day's activity as a whole: an unworn day is not rest, and two devices are not added."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, tzinfo

from core import translation
from core.translation import gettext as _
from core.translation import gettext_noop
from risk.feeds.source import Source
from risk.feeds.types import Kind, Reading, Span

LEAST_WORN_MIN = 8 * 60
"""A device that times sitting as well as moving, and has less than this of a day, was not worn for most of it."""
_ALL_DAY_MIN = 23 * 60
_MAX_HELD_ZEROS = 100_000
_REMEMBERED = 100_000


def without_repeats(readings: Iterable[Reading], source: Source) -> Iterator[Reading]:
    """Drops activity that is listed twice, which would otherwise be added to itself."""
    recent: set[Reading] = set()
    older: set[Reading] = set()
    for reading in readings:
        if reading.kind.adds_up:
            if reading in recent or reading in older:
                source.skip(gettext_noop("activity that was listed twice"))
                continue
            recent.add(reading)
            if len(recent) > _REMEMBERED:
                recent, older = set(), recent
        yield reading


def _looks_unworn(still: list[Reading]) -> bool:
    """Whether a day with no sign of movement means that the device lay idle, and not that its wearer rested."""
    return any(reading.kind is Kind.STEPS for reading in still) or not 0 < sum(r.value for r in still) < _ALL_DAY_MIN


def only_worn(readings: Iterable[Reading], source: Source) -> Iterator[Reading]:
    """Leaves out days with no movement, and says how many others are too short for the score."""
    minutes: dict[tuple[str, str, date], float] = defaultdict(float)
    with_sitting = set()
    for reading in _moving_days(readings, source):
        if reading.kind.unit == "min":
            key = (reading.person, reading.device, reading.time.astimezone(source.options.zone).date())
            minutes[key] += reading.value
            if reading.kind is Kind.SITTING_MIN:
                with_sitting.add(key)
        yield reading
    if brief := sum(minutes[key] < LEAST_WORN_MIN for key in with_sitting):
        source.report.note(
            _("Days with under 8 hours of wear, whose activity is shown but not scored: %(count)s.")
            % {"count": translation.number(brief)}
        )


def _moving_days(readings: Iterable[Reading], source: Source) -> Iterator[Reading]:
    """Holds back a device's zeros and sitting time until it has seen some movement on that day."""
    moved: set[tuple[str, str, date]] = set()
    held: dict[tuple[str, str, date], list[Reading]] = defaultdict(list)
    held_count = 0
    for reading in readings:
        if not reading.kind.adds_up or reading.device in source.wear_checked:
            yield reading
            continue
        key = (reading.person, reading.device, reading.time.astimezone(source.options.zone).date())
        if key in moved or (reading.value and reading.kind is not Kind.SITTING_MIN):
            moved.add(key)
            released = held.pop(key, [])
            held_count -= len(released)
            yield from (*released, reading)
        elif reading.value or reading.span is Span.DAY or key not in held or held_count < _MAX_HELD_ZEROS:
            held[key].append(reading)
            held_count += 1
    for still in held.values():
        if _looks_unworn(still):
            source.skip(gettext_noop("days with no movement at all, when the device was probably not worn"))
        else:
            yield from still


class Tally:
    """Which device's figures stand for each day: those of the one that saw most."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone
        self._numbers: dict[tuple[str, date, Kind, str, float | None], int] = {}
        self._totals: dict[int, float] = defaultdict(float)

    def add(self, reading: Reading) -> int:
        """A number for the total that the reading is part of, or 0 if it is part of none."""
        if not reading.kind.adds_up:
            return 0
        day, whole = reading.time.astimezone(self._zone).date(), reading.value if reading.span is Span.DAY else None
        key = (reading.person, day, reading.kind, reading.device, whole)
        number = self._numbers.setdefault(key, len(self._numbers) + 1)
        self._totals[number] += reading.value
        return number

    def outdone(self) -> set[int]:
        """All but the largest total of each day. Of equal ones, a figure for the whole day stands."""
        rivals = defaultdict(list)
        for key, number in sorted(self._numbers.items(), key=lambda item: item[0][4] is None):
            rivals[key[:3]].append(number)
        return set(self._totals) - {max(numbers, key=self._totals.__getitem__) for numbers in rivals.values()}
