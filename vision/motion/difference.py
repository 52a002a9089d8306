"""Tells movement from noise by comparing two pictures."""

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.motion import picture_quality
from vision.types import Image

_MIN_CHANGED_SHARE = 0.002
_FINEST, _COARSEST = 4, 12
_NOISE_SPREADS = 5.0


def threshold(grey: Image, noise: float = 0.0) -> float:
    """The change in a pixel that counts. A dim room needs a finer one than a bright room, unless it is noisy."""
    return min(max(picture_quality.contrast(grey) * 0.07, _NOISE_SPREADS * noise, _FINEST), _COARSEST)


def _quantile(values: NDArray[np.number], share: float) -> float:
    """Of every fourth value, which is as good and much quicker."""
    some = values[::2, ::2].ravel()
    rank = int(some.size * share)
    return float(np.partition(some, rank)[rank])


def noise(change: Image) -> float:
    """Three quarters of a room are still, so a change that they stay below is noise."""
    return _quantile(change[::2, ::2], 0.75) + 0.5


def moved(before: Image, after: Image) -> NDArray[np.bool_] | None:
    """Where two thumbnails of one size differ. None if too few pixels do to count as movement."""
    if cv2.norm(before, after, cv2.NORM_INF) <= _FINEST / 2:
        # Then no pixel can pass the test below, which costs far more.
        return None
    change = cv2.blur(cv2.subtract(after, before, dtype=cv2.CV_32F), (2, 2))
    # Exposure drift shifts every pixel alike.
    differs = np.asarray(np.abs(change - _quantile(change, 0.5)) > threshold(after))
    return differs if is_movement(differs) else None


def is_movement(differs: NDArray[np.bool_]) -> bool:
    return bool(np.count_nonzero(differs) > _MIN_CHANGED_SHARE * differs.size)


def has_moved(before: Image, after: Image) -> bool:
    return before.shape != after.shape or moved(before, after) is not None
