"""The 17 COCO keypoints, and how they group and join."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

NOSE = 0
EYES, EARS, SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = ([index, index + 1] for index in range(1, 17, 2))
"""Left, then right."""
COUNT = 17
MIRRORED = [NOSE, *(index + 1 if index % 2 else index - 1 for index in range(1, COUNT))]
GROUPS = {
    "head": [NOSE, *EYES, *EARS],
    "arms": [*ELBOWS, *WRISTS],
    "trunk": [*SHOULDERS, *HIPS],
    "legs": [*KNEES, *ANKLES],
}
_JOINED = ((WRISTS, ELBOWS), (ELBOWS, SHOULDERS), (SHOULDERS, HIPS), (HIPS, KNEES), (KNEES, ANKLES))
_BONES = [SHOULDERS, HIPS, *([a[side], b[side]] for a, b in _JOINED for side in (0, 1))]

Points = NDArray[np.float64]


@dataclass(frozen=True)
class Skeleton:
    points: tuple[tuple[float, float] | None, ...]
    """As fractions of the picture's width and height. None for a joint that was not found."""
    lying: float
    """The probability that the trunk is level in the room, which its angle in the picture cannot tell end-on."""

    @classmethod
    def of(cls, points: Points, lying: float) -> "Skeleton":
        return cls(tuple(None if np.isnan(x) else (x, y) for x, y in points.tolist()), lying)

    def scaled(self, width: float = 1.0, height: float = 1.0) -> Points:
        """With NaN for the joints that were not found."""
        return np.asarray(np.array([point or (np.nan, np.nan) for point in self.points]) * (width, height))

    def bones(self, width_px: int, height_px: int) -> list[NDArray[np.int32]]:
        """Both ends of each one that was found."""
        ends = self.scaled(width_px, height_px)[_BONES]
        return list(ends[~np.isnan(ends).any(axis=(1, 2))].round().astype(np.int32))


def middle(points: Points, joints: list[int]) -> Points:
    """Of those that were found. NaN if none was."""
    found = points[joints][~np.isnan(points[joints, 0])]
    return np.asarray(found.mean(axis=0) if len(found) else points[joints[0]])


def trunk(points: Points) -> Points:
    """From the hips to the shoulders."""
    return middle(points, SHOULDERS) - middle(points, HIPS)
