"""Times the resident's walks, and their rising from a seat, from the looks that are taken anyway.

A timing means something only beside others from the same setting. The lens takes out most of the perspective. What is
left of it differs from route to route, and so does a person's own pace, so each route is a setting of its own.
"""

import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import median
from typing import NamedTuple

import numpy as np

from vision.room import lens
from vision.room.lens import Lens, Track
from vision.room.memory import RoomMemory
from vision.types import Box, Person, Posture

_LONGEST_GAP_S = 1.2
"""One look may be missed. When a busy server thins its looks further, nothing is timed."""
_MOST_LOOKS = 40
_EDGE = 0.01
_WHOLE_FROM, _WHOLE_TO = 0.8, 1.25
"""Shares of the usual height at a spot. Outside them, someone is bent over or their feet are hidden."""
_HEADINGS, _SQUARE_HEIGHTS = 12, 1.0
_LEAST_TRACKS, _MOST_TRACKS, _LEAST_EACH_WAY = 24, 80, 4

_SEATS_ACROSS = 6
_STANDING_LOOKS, _STILL_RISING = 3, 1.03
_STANDING_FROM, _LEAST_GROWTH = 0.88, 1.1
_RISE_FROM, _RISE_TO = 0.15, 0.85
"""A rise is timed between these shares of the way up, since its very start and end are lost in the box's jitter."""
_LONGEST_RISE_GAP_S, _LONGEST_RISE_S = 0.8, 12.0


class Measure(StrEnum):
    PACE = "pace"
    """In their own heights a second."""
    RISE = "rise"
    """In seconds."""


class Timing(NamedTuple):
    """One walk, or one rise from a seat."""

    measure: Measure
    setting: str
    """Names the camera's view, and the route or the seat in it."""
    value: float


class Sight(NamedTuple):
    """What one look showed."""

    time_s: float
    person: Person | None
    """None unless the resident was seen, and was alone."""
    aspect: float
    """The picture's width over its height."""


class _Stance(NamedTuple):
    time_s: float
    box: Box
    is_seated: bool
    stature: float
    """The box's height, as a share of their standing height at that spot."""


@dataclass(frozen=True)
class Progress:
    """The walk and the rise that may be under way."""

    on_feet: tuple[_Stance, ...] = ()
    since_seated: tuple[_Stance, ...] = ()
    tracks: tuple[Track, ...] = ()
    """Those kept until there are enough to find the lens from."""


def step(progress: Progress, memory: RoomMemory, sight: Sight) -> tuple[Progress, RoomMemory, tuple[Timing, ...]]:
    """The memory gains its lens here, once. A lens that went on changing would look like a change of pace."""
    stance, on_feet, tracks = _stance(sight, memory), progress.on_feet, progress.tracks
    timings: list[Timing] = []
    if on_feet and (sight.time_s - on_feet[-1].time_s > _LONGEST_GAP_S or len(on_feet) >= _MOST_LOOKS):
        track, on_feet = _track(on_feet, sight.aspect), ()
        if memory.lens:
            timings += _paces(track, memory.id, memory.lens)
        elif any(Lens().walks(track)):
            tracks = (*tracks, track)
            if _show_the_lens(tracks):
                memory, tracks = replace(memory, lens=lens.fit(tracks)), ()
    if stance and not stance.is_seated and _is_whole(stance):
        on_feet = (*on_feet, stance)
    since_seated = _with(progress.since_seated, stance)
    if _has_stood(since_seated):
        timings += _rise(since_seated, memory.id)
        since_seated = ()
    return Progress(on_feet, since_seated, tracks), memory, tuple(timings)


def _stance(sight: Sight, memory: RoomMemory) -> _Stance | None:
    if sight.person is None or (posture := sight.person.posture) not in (Posture.UPRIGHT, Posture.SEATED):
        return None
    box = sight.person.box
    height = memory.height_at(box.centre[0], box.bottom)
    return _Stance(sight.time_s, box, posture is Posture.SEATED, box.height / height) if height else None


def _is_whole(stance: _Stance) -> bool:
    return min(stance.box) > _EDGE and max(stance.box) < 1 - _EDGE and _WHOLE_FROM <= stance.stature <= _WHOLE_TO


def _track(stances: Sequence[_Stance], aspect: float) -> Track:
    rows = [(time_s, (box.centre[0] - 0.5) * aspect, box.top - 0.5, box.bottom - 0.5) for time_s, box, *_ in stances]
    return Track(*np.array(rows).T)


def _show_the_lens(tracks: Sequence[Track]) -> bool:
    """It takes walks both across the view and along it, unless this room seems to allow only one kind."""
    if len(tracks) < _LEAST_TRACKS:
        return False
    across = sum(abs(track.middles[-1] - track.middles[0]) > 2 * np.ptp(track.bottoms) for track in tracks)
    return len(tracks) >= _MOST_TRACKS or min(across, len(tracks) - across) >= _LEAST_EACH_WAY


def _paces(track: Track, view: str, known: Lens) -> Iterator[Timing]:
    for walk in known.walks(track):
        across, ahead = known.velocity(walk).tolist()
        heading = round(math.atan2(ahead, across) / math.tau * _HEADINGS) % _HEADINGS
        square = (known.on_floor(walk).mean(axis=0) / _SQUARE_HEIGHTS).round().astype(int).tolist()
        yield Timing(Measure.PACE, _named(view, *known, heading, *square), round(math.hypot(across, ahead), 3))


def _named(*parts: object) -> str:
    return f"{zlib.crc32(' '.join(map(str, parts)).encode()):08x}"


def _with(since_seated: tuple[_Stance, ...], stance: _Stance | None) -> tuple[_Stance, ...]:
    if stance is None or not (since_seated or stance.is_seated):
        return ()
    return (*since_seated, stance)[-_MOST_LOOKS:]


def _has_stood(stances: Sequence[_Stance]) -> bool:
    """Someone who stands right in front of their chair is often still taken for seated, so their height counts too."""
    last = stances[-_STANDING_LOOKS:]
    standing_from = max(_STANDING_FROM, stances[0].stature * _LEAST_GROWTH) if stances else 0
    is_up = len(last) == _STANDING_LOOKS and all(not each.is_seated or each.stature >= standing_from for each in last)
    return is_up and last[-1].stature <= last[0].stature * _STILL_RISING


def _rise(stances: Sequence[_Stance], view: str) -> Iterator[Timing]:
    seated = [stance for stance in stances[:-_STANDING_LOOKS] if stance.is_seated]
    if len(seated) < _STANDING_LOOKS:
        return
    low, high = (median(stance.stature for stance in some) for some in (seated, stances[-_STANDING_LOOKS:]))
    if high < low * _LEAST_GROWTH:
        return
    shares, times_s = np.array([((stance.stature - low) / (high - low), stance.time_s) for stance in stances]).T
    first = int(np.flatnonzero(shares < _RISE_FROM)[-1])
    if not (risen := np.flatnonzero(shares[first:] >= _RISE_TO)).size:
        return
    last = first + int(risen[0])
    start_s = np.interp(_RISE_FROM, shares[first : first + 2], times_s[first : first + 2])
    end_s = np.interp(_RISE_TO, shares[last - 1 : last + 1], times_s[last - 1 : last + 1])
    length_s = float(end_s - start_s) / (_RISE_TO - _RISE_FROM)
    if np.diff(times_s[first : last + 1]).max() <= _LONGEST_RISE_GAP_S and length_s <= _LONGEST_RISE_S:
        seat = np.median([stance.box.centre for stance in seated], axis=0) * _SEATS_ACROSS
        yield Timing(Measure.RISE, _named(view, *seat.astype(int).tolist()), round(length_s, 2))
