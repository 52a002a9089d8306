"""The motion gate's test."""

import cv2
import numpy as np

from vision import sight
from vision.types import Image

_MIN_CHANGED_SHARE = 0.002


def has_moved(before: Image, after: Image) -> bool:
    """Between two thumbnails."""
    if before.shape != after.shape:
        return True
    change = cv2.blur(after.astype(np.float32) - before, (2, 2))
    # Exposure drift shifts every pixel alike; a dim room needs a finer threshold than a bright one.
    change = np.abs(change - np.median(change))
    threshold = np.clip(sight.contrast(after) * 0.07, 4, 12)
    return bool(np.mean(change > threshold) > _MIN_CHANGED_SHARE)
