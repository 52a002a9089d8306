"""One day's activity, from devices and from the cameras. No two sources are ever added together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, pairwise
from statistics import median

from risk.feeds import Kind, Span
from risk.inference.dbn import Minutes
from risk.intake.packing import Series

POSTURES = ("lying", "sitting", "standing", "walking")
STEPS_A_MINUTE = 75
_TOTALS = {kind for kind in Kind if kind.adds_up}
_MEDIANS = (Kind.WALKING_SPEED, Kind.RESTING_HEART_RATE, Kind.TEMPERATURE, Kind.BREATHING_RATE)
_MOVING = (Kind.STANDING_MIN, Kind.WALKING_MIN, Kind.RUNNING_MIN, Kind.JUMPING_MIN)
_LEAST_WORN_MIN = 480
_DAYTIME_MIN = 14 * 60
_LEAST_SEEN_S, _LEAST_NIGHT_S, _LEAST_PACED_S = 2 * 3600, 4 * 3600, 30


def totals(series: Iterable[Series]) -> dict[str, dict[str, float]]:
    """A later batch's figure for the same time replaces an earlier one's. In one batch, the larger stands.

    Of a device's totals for the whole day, the one with the latest time stands.
    """
    points: dict[tuple[str, str, bool], dict[int, float]] = defaultdict(dict)
    for one in series:
        if one.kind in _TOTALS:
            points[one.device, one.kind, one.span == Span.DAY].update(sorted(one.points))
    result: dict[str, dict[str, float]] = defaultdict(dict)
    for (device, kind, is_whole_day), values in points.items():
        total = values[max(values)] if is_whole_day else sum(values.values())
        result[device][kind] = max(total, result[device].get(kind, 0))
    return result


def _estimates(own: Mapping[str, float]) -> Iterator[Minutes]:
    """None from a day on which the device was not worn, or was worn too briefly to judge by."""
    measured = Minutes(*(own.get(kind, 0) for kind in _MOVING))
    if Kind.SITTING_MIN in own and own[Kind.SITTING_MIN] + sum(measured) < _LEAST_WORN_MIN:
        return
    if Kind.STANDING_MIN in own and (Kind.SITTING_MIN in own or Kind.WALKING_MIN in own):
        yield measured
    elif measured.walking:
        yield measured._replace(standing=Minutes.from_walking(measured.walking).standing)
    if Kind.STEPS in own:
        yield Minutes.from_walking(own[Kind.STEPS] / STEPS_A_MINUTE)


def _most_active(estimates: list[Minutes]) -> Minutes:
    """The longest that any gives for each pace or brisker. Picking one whole, less walking could mean more standing."""
    so_brisk = map(max, zip(*(accumulate(reversed(minutes), initial=0.0) for minutes in estimates), strict=True))
    return Minutes(*reversed([longer - shorter for shorter, longer in pairwise(so_brisk)]))


def from_devices(series: list[Series]) -> tuple[Minutes | None, dict[str, float]]:
    by_device = totals(series).values()
    worn = [(minutes, own) for own in by_device for minutes in _estimates(own) if sum(minutes)]
    figures: dict[str, float] = {}
    if steps := max((own.get(Kind.STEPS, 0) for _, own in worn), default=0):
        figures["steps"] = steps
    if on_feet := max((sum(minutes) for minutes, own in worn if Kind.STEPS not in own), default=0):
        figures["on_feet_min"] = on_feet
    for kind in _MEDIANS:
        if points := {(at_s, value) for one in series if one.kind == kind for at_s, value in one.points}:
            figures[kind.value] = median(value for _, value in points)
    return _most_active([minutes for minutes, _ in worn]) if worn else None, figures


def from_cameras(tallies: Mapping[str, Mapping[str, float]]) -> tuple[Minutes | None, dict[str, float]]:
    """By the camera that saw most. What it saw of the daytime is taken to stand for all of it."""

    def seen_s(camera: str) -> float:
        return sum(tallies[camera].get(f"{posture}_s", 0) for posture in POSTURES)

    nights = [own.get("risings", 0) for own in tallies.values() if own.get("night_s", 0) >= _LEAST_NIGHT_S]
    figures = {"night_risings": max(nights)} if nights else {}
    camera = max(tallies, key=seen_s, default=None)
    if camera is None or seen_s(camera) < _LEAST_SEEN_S:
        return None, figures
    counts = defaultdict(float, tallies[camera])
    minutes = Minutes(*(counts[name] / seen_s(camera) * _DAYTIME_MIN for name in ("standing_s", "walking_s")))
    figures |= {f"room_{posture}_min": counts[f"{posture}_s"] / 60 for posture in POSTURES}
    figures |= {"room_on_feet_min": sum(minutes), "room_stand_count": counts["stands"]}
    figures["room_stands"] = counts["stands"] / seen_s(camera) * 3600
    if counts["walking_s"] >= _LEAST_PACED_S:
        # A pace depends on the camera's angle, so it is compared only with the same camera's.
        figures[f"room_pace {camera}"] = counts["walked_heights"] / counts["walking_s"]
    return minutes, figures
