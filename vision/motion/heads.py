"""Tells from thumbnails alone whether someone may be walking, falling or rising: their head leaves its place."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vision.media import pictures
from vision.motion import difference
from vision.room import grid
from vision.types import WHOLE, Box, Image, Person, Posture

_HEAD = Box(0, 0, 1, 0.25)
"""Of someone who sits or stands, as shares of their box."""
_AROUND = Box(-0.2, -0.2, 1.2, 1.2)
_HEAD_MOVED_SHARE = 0.1
_LEVEL_SHARE = 0.08
"""Of a seated person's height. It is small, since a rise is timed from its start."""
_REACH_HEIGHTS = 0.6
_LEAST_CONFIDENCE = 0.4

Mask = NDArray[np.bool_]


def stay_put(people: Sequence[Person], looked_at: Image, before: Image, now: Image) -> bool:
    """The people were found in `looked_at`. The other two thumbnails are a moment apart."""
    if not looked_at.shape == before.shape == now.shape:
        return False
    since_look = difference.moved(looked_at, now)
    if since_look is None:
        return True
    if _is_unexplained(since_look, people):
        return False
    stirred = [person for person in people if _has_moved_head(person, since_look)]
    moving = difference.moved(before, now) if stirred else None
    return all(_only_nods(person, since_look if moving is None else moving) for person in stirred)


def _is_unexplained(moved: Mask, people: Sequence[Person]) -> bool:
    """Movement away from everyone may be someone who is coming in, or who was not found."""
    elsewhere = moved.view(np.uint8).copy()
    for person in people:
        pictures.cut(elsewhere, _AROUND.placed_in(person.box).intersection(WHOLE))[:] = 0
    return difference.is_movement(elsewhere.view(np.bool_))


def _has_moved_head(person: Person, moved: Mask) -> bool:
    if person.posture not in (Posture.UPRIGHT, Posture.SEATED) or person.confidence < _LEAST_CONFIDENCE:
        return False
    return grid.share(moved, _HEAD.placed_in(person.box)) > _HEAD_MOVED_SHARE


def _only_nods(person: Person, moving: Mask) -> bool:
    """They sit, and the highest thing that is moving near them is still where their head was."""
    left, top, right, bottom = person.box.pixels(moving.view(np.uint8))
    reach = round((bottom - top) * _REACH_HEIGHTS)
    rows = np.flatnonzero(np.count_nonzero(moving[:, max(left - reach, 0) : right + reach], axis=1) > 1)
    return person.posture is Posture.SEATED and bool(rows.size and abs(rows[0] - top) <= _LEVEL_SHARE * (bottom - top))
