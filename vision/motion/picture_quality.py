"""Cheap checks on a thumbnail: can anything be seen, and is it still the same view?"""

from enum import Enum, auto

import cv2
import numpy as np

from vision.media import pictures
from vision.types import Image

_MIN_CONTRAST = 10
_MIN_DETAIL = 2.0
_DARK_LEVEL = 35
_BLACK_LEVEL = 10
_OUTLINE_SIZE = (48, 36)
_SAME_VIEW_CORRELATION = 0.45


class PictureQuality(Enum):
    CLEAR = auto()
    DARK = auto()
    COVERED = auto()


def contrast(thumbnail: Image) -> float:
    """Leaves out the extremes, so that a burnt-in clock or a standby light does not pass for a visible room."""
    at_or_below = cv2.calcHist([thumbnail], [0], None, [256], [0, 256]).cumsum()
    darkest, brightest = at_or_below.searchsorted((0.03 * thumbnail.size, 0.97 * thumbnail.size))
    return float(brightest - darkest)


def detail(thumbnail: Image) -> float:
    """A hand or cloth over the lens leaves shading, but no edges."""
    grey = thumbnail.astype(np.float32)
    edges = np.abs(grey - cv2.blur(grey, (5, 5))).ravel()
    rank = round(0.94 * (edges.size - 1))
    return float(np.partition(edges, rank)[rank])


def black_share(thumbnail: Image) -> float:
    """How much of the picture is too dark to show anything."""
    return float(np.mean(thumbnail < _BLACK_LEVEL))


def judge(thumbnail: Image) -> PictureQuality:
    """Tells a usable picture from one that is too dark, or taken through a covered lens."""
    if contrast(thumbnail) >= _MIN_CONTRAST and detail(thumbnail) >= _MIN_DETAIL:
        return PictureQuality.CLEAR
    return PictureQuality.DARK if np.median(thumbnail) < _DARK_LEVEL else PictureQuality.COVERED


def outline(thumbnail: Image) -> bytes:
    """Where the view's edges are, whatever the light. Too coarse to show a person."""
    grey = np.log(pictures.resize(thumbnail, *_OUTLINE_SIZE).astype(np.float32) + 12)
    edges = np.sqrt(np.hypot(*np.gradient(grey)))
    edges -= cv2.blur(edges, (9, 9))
    return bytes((edges / max(float(np.abs(edges).max()), 1e-6) * 127).astype(np.int8).tobytes())


def is_same_view(outline_then: bytes, outline_now: bytes) -> bool:
    """Whether the camera still points roughly where it did. Masks need the stricter `alignment.lines_up`."""
    then, now = (np.frombuffer(edges, np.int8).astype(np.float32) for edges in (outline_then, outline_now))
    return bool(then @ now >= _SAME_VIEW_CORRELATION * np.linalg.norm(then) * np.linalg.norm(now))
