"""One day's vital signs, as the fuzzy model takes them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from statistics import median

from risk.feeds import Kind
from risk.inference.fuzzy import Range
from risk.intake.packing import Point, Series

SIGN_OF: dict[str, str] = {
    Kind.SYSTOLIC: "systolic",
    Kind.DIASTOLIC: "diastolic",
    Kind.HEART_RATE: "heart_rate",
    Kind.SPO2: "spo2",
    Kind.RESTING_HEART_RATE: "heart_rate",
    Kind.STANDING_SYSTOLIC: "systolic",
    Kind.STANDING_DIASTOLIC: "diastolic",
    Kind.STANDING_HEART_RATE: "heart_rate",
}
"""The first kind of each sign gives the day's middle."""
_DROPS = {
    "systolic_drop": (Kind.SYSTOLIC, Kind.STANDING_SYSTOLIC),
    "diastolic_drop": (Kind.DIASTOLIC, Kind.STANDING_DIASTOLIC),
}
_STOOD_WITHIN_S = 600
_CONTINUOUS_A_MINUTE = 4
_CONTINUOUS_A_DAY = 24


def steadied(points: Sequence[Point]) -> list[Point]:
    """A device that reads every few seconds counts by each minute's median, since single samples are often wrong."""
    result: list[Point] = []
    for _, group in groupby(points, lambda point: point[0] // 60):
        minute = list(group)
        is_continuous = len({at_s for at_s, _ in minute}) >= _CONTINUOUS_A_MINUTE
        result += [(minute[-1][0], median(value for _, value in minute))] if is_continuous else minute
    return result


def _range(values: Iterable[float]) -> Range:
    ordered = sorted(values)
    tenth = len(ordered) // 10 if len(ordered) >= _CONTINUOUS_A_DAY else 0
    return Range(ordered[0], ordered[tenth], median(ordered), ordered[-1 - tenth], ordered[-1])


def widest(ranges: Sequence[Range]) -> Range:
    """With the middle of the first."""
    if len(ranges) == 1:
        return ranges[0]
    lowest, low, middles, high, highest = zip(*ranges, strict=True)
    return Range(min(lowest), min(low), middles[0], max(high), max(highest))


def _numbered(points: Iterable[Point]) -> dict[tuple[int, int], float]:
    """Tells apart readings that share a time, as those with only a date do."""
    seen: Counter[int] = Counter()
    result = {}
    for at_s, value in points:
        seen[at_s] += 1
        result[at_s, seen[at_s]] = value
    return result


def _differences(first: Sequence[Point], second: Sequence[Point], within_s: int) -> Iterator[Point]:
    """Each of `second`, taken from the one of `first` at the same time, or else shortly before."""
    same_time, times = _numbered(first), [at_s for at_s, _ in first]
    for key, value in _numbered(second).items():
        at_s, before = key[0], bisect_right(times, key[0]) - 1
        if key in same_time:
            yield at_s, same_time[key] - value
        elif before >= 0 and at_s - times[before] < within_s:
            yield at_s, first[before][1] - value


def signs(packets: Sequence[Sequence[Series]]) -> dict[str, Range]:
    """Each device is judged apart, so that a watch's many readings cannot outvote a nurse's one."""
    points: dict[str, dict[str, set[Point]]] = defaultdict(lambda: defaultdict(set))
    for packet in packets:
        own = {(one.kind, one.device): one.points for one in packet if one.kind in SIGN_OF}
        for one in packet:
            if one.kind in SIGN_OF:
                points[one.kind][one.device].update((at_s, value) for at_s, value in one.points)
            if one.kind == Kind.SYSTOLIC and (diastolic := own.get((Kind.DIASTOLIC, one.device))):
                points["pulse_pressure"][one.device].update(_differences(one.points, diastolic, 0))
    for name, (lying, standing) in _DROPS.items():
        if standing in points:
            points[name] = {"": set(_drops(packets, lying, standing, set().union(*points[lying].values())))}
    ranges = defaultdict(list)
    for kind in sorted(points, key=lambda kind: kind != SIGN_OF.get(kind)):
        for of_device in filter(None, points[kind].values()):
            ranges[SIGN_OF.get(kind, kind)].append(_range(value for _, value in steadied(sorted(of_device))))
    return {sign: widest(own) for sign, own in ranges.items()}


def _drops(packets: Sequence[Sequence[Series]], lying: Kind, standing: Kind, all_lying: set[Point]) -> Iterator[Point]:
    """The two pressures may have come in separate requests."""
    for packet in packets:
        beside = {one.device: one.points for one in packet if one.kind == lying}
        for one in packet:
            if one.kind == standing:
                yield from _differences(beside.get(one.device) or sorted(all_lying), one.points, _STOOD_WITHIN_S)
