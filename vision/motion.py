"""Cheap checks on a thumbnail: has anything moved, and can anything be seen?"""

import cv2
import numpy as np

from vision.types import Image

_MIN_CHANGED_SHARE = 0.002
_MIN_CONTRAST = 10


def _contrast(thumbnail: Image) -> float:
    darkest, brightest = np.percentile(thumbnail, (2, 98))
    return float(brightest - darkest)


def is_blind(thumbnail: Image) -> bool:
    """An unlit room or a covered lens. A burnt-in clock or a standby light does not count as sight."""
    return _contrast(thumbnail) < _MIN_CONTRAST


def has_moved(before: Image, after: Image) -> bool:
    if before.shape != after.shape:
        return True
    change = cv2.blur(after.astype(np.float32) - before, (2, 2))
    # Exposure drift shifts every pixel alike; a dim room needs a finer threshold than a bright one.
    change = np.abs(change - np.median(change))
    threshold = np.clip(_contrast(after) * 0.07, 4, 12)
    return bool(np.mean(change > threshold) > _MIN_CHANGED_SHARE)
