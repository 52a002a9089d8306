"""What the backbone keeps of one camera's last picture, so that only the patches that changed are worked out again."""

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.motion import difference
from vision.types import PATCH_PX, Box, Image

_SMOOTHED_OVER = (5, 5)
_MIN_CHANGED_SHARE = 0.04
_WHOLE_FROM_SHARE = 0.85
_NEIGHBOURS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]


class PatchMemory:
    """For one camera, and one look at a time. It holds 13 MB.

    A kept patch does not learn of changes elsewhere in the picture, so call `forget` now and then.
    """

    def __init__(self) -> None:
        self.features: Floats = np.empty(0, np.float32)
        self.attention: Floats = np.empty(0, np.float32)
        """Each layer's keys and values."""
        self.pictures = 0
        """How many it has been given."""
        self._seen: Image | None = None
        """Each patch as it was when last worked out, so that slow change adds up."""
        self._changed_in: NDArray[np.int64] = np.empty((0, 0), np.int64)
        """For each patch, the number of the picture in which it last changed."""

    def forget(self) -> None:
        self._seen = None

    def changes(self, image: Image) -> Mask:
        """Rows x columns: the patches to work out again, which are from now on taken as seen."""
        self.pictures += 1
        smooth = np.asarray(cv2.blur(image, _SMOOTHED_OVER), np.uint8)
        if self._seen is not None and self._seen.shape == smooth.shape:
            changed = _changed(self._seen, smooth)
            if changed.mean() < _WHOLE_FROM_SHARE:
                cv2.copyTo(smooth, changed.repeat(PATCH_PX, 0).repeat(PATCH_PX, 1).view(np.uint8), self._seen)
                self._changed_in[changed] = self.pictures
                return changed
        self._seen = smooth
        self._changed_in = np.full((image.shape[0] // PATCH_PX, image.shape[1] // PATCH_PX), self.pictures)
        return np.ones(self._changed_in.shape, np.bool_)

    def is_unchanged(self, box: Box, since_picture: int) -> bool:
        """Whether every patch that the box touches has kept its features since that picture."""
        if self._seen is None:
            return False
        rows, columns = self._changed_in.shape
        touched = self._changed_in[
            int(box.top * rows) : int(box.bottom * rows) + 1, int(box.left * columns) : int(box.right * columns) + 1
        ]
        return bool((touched <= since_picture).all())


def _changed(before: Image, after: Image) -> Mask:
    red, green, blue = cv2.split(cv2.absdiff(before, after))
    change = np.asarray(cv2.max(cv2.max(red, green), blue), np.uint8)
    grey = np.asarray(cv2.cvtColor(after, cv2.COLOR_RGB2GRAY), np.uint8)
    differs = (change > difference.threshold(grey, difference.noise(change))).astype(np.float32)
    shares = cv2.resize(differs, None, fx=1 / PATCH_PX, fy=1 / PATCH_PX, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.dilate((shares > _MIN_CHANGED_SHARE).view(np.uint8), _NEIGHBOURS), np.bool_)
