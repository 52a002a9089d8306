"""Tells from thumbnails alone whether someone may be falling, sitting down or rising: their head leaves its level."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vision.motion import difference
from vision.room import grid
from vision.types import Box, Image, Person, Posture

_HEAD = Box(0, 0, 1, 0.25)
"""Of someone who sits or stands, as shares of their box."""
_HEAD_MOVED_SHARE = 0.1
_LEVEL_SHARES = {Posture.UPRIGHT: 0.15, Posture.SEATED: 0.08}
"""Of their height. A walker's head bobs, and drifts with perspective. A rise from a seat is timed from its start."""
_REACH_HEIGHTS = 0.6
_LEAST_CONFIDENCE = 0.4

Mask = NDArray[np.bool_]


def is_kept(people: Sequence[Person], looked_at: Image, before: Image, now: Image) -> bool:
    """The people were found in `looked_at`. The other two thumbnails are a moment apart."""
    if not looked_at.shape == before.shape == now.shape:
        return False
    since_look = difference.moved(looked_at, now)
    if since_look is None:
        return True
    stirred = [person for person in people if _has_moved_head(person, since_look)]
    moving = difference.moved(before, now) if stirred else None
    return all(_is_level(person, since_look if moving is None else moving) for person in stirred)


def _has_moved_head(person: Person, moved: Mask) -> bool:
    if person.posture not in _LEVEL_SHARES or person.confidence < _LEAST_CONFIDENCE:
        return False
    return grid.share(moved, _HEAD.placed_in(person.box)) > _HEAD_MOVED_SHARE


def _is_level(person: Person, moving: Mask) -> bool:
    """The highest thing that is moving near them is still where their head was."""
    left, top, right, bottom = person.box.pixels(moving.view(np.uint8))
    reach = round((bottom - top) * _REACH_HEIGHTS)
    rows = np.flatnonzero(np.count_nonzero(moving[:, max(left - reach, 0) : right + reach], axis=1) > 1)
    return bool(rows.size and abs(rows[0] - top) <= _LEVEL_SHARES[person.posture] * (bottom - top))
