"""Tells a frozen picture from a still room, through a video codec.

Between keyframes, an encoder repeats a still room exactly, and at each keyframe it draws even a frozen picture a
little differently. So neighbouring frames settle nothing. But a sensor's noise makes every detailed block of every
keyframe new, while the blocks of one stuck picture keep coming out the same to the last bit.
"""

import math
from collections import deque
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from vision.media.frames import Frame
from vision.motion import difference
from vision.types import Image

INSPECT_EVERY_S = 0.5
FROZEN_AFTER_S = 10.0
_IDENTICAL_IS_FROZEN_S = 120.0
"""For streams with no keyframes to go by, such as a browser's. Any live camera changes some pixel sooner."""
_OVERLAY_SHARE = 0.2
"""Of the height, at the top and at the bottom. Cameras write their clock and name there, so it is left out."""

_BLOCK_PX = 8
_MOST_BLOCKS = 4000
_DETAILED_SHARE, _LEAST_CONTRAST, _FEWEST_DETAILED = 0.2, 24, 16
_ROW_WEIGHTS = np.random.default_rng(0).integers(2**62, size=_BLOCK_PX, dtype=np.uint64) * 2 + 1

_SAMPLE_EVERY_S = 0.9
_COMPARE_AFTER_S = 3.5
"""A slow camera may send one live picture several times, so samples that are closer than this are not compared."""
_SAMPLES_KEPT, _COMPARISONS_KEPT = 16, 5
# Through x264, a frozen picture repeats about a tenth of its detailed blocks at the least, and a live one under 3%.
_FROZEN_SHARE, _LIVE_SHARE = 0.06, 0.02


def _without_overlay(grey: Image) -> Image:
    margin = round(len(grey) * _OVERLAY_SHARE / _BLOCK_PX) * _BLOCK_PX
    return grey[margin : len(grey) - margin]


def _brightness(frame: Frame) -> Image:
    """The decoder's own pixels, with no copy where they are 8-bit YUV."""
    picture = frame.source
    if picture.format.name not in ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p"):
        picture = VideoReformatter().reformat(picture, format="gray", threads=1)
    plane = picture.planes[0]
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
    return _without_overlay(rows[: plane.height, : plane.width])


@dataclass(frozen=True)
class _Sample:
    """A keyframe, as a checksum for each of a grid of blocks."""

    time_s: float
    checksums: NDArray[np.uint64]
    is_detailed: NDArray[np.bool_]

    @classmethod
    def of(cls, frame: Frame) -> "_Sample":
        grey = _brightness(frame)
        rows, columns = (side // _BLOCK_PX for side in grey.shape)
        step = math.ceil(math.sqrt(rows * columns / _MOST_BLOCKS)) or 1
        grid = grey[: rows * _BLOCK_PX, : columns * _BLOCK_PX].reshape(rows, _BLOCK_PX, columns, _BLOCK_PX)
        blocks = np.ascontiguousarray(grid[::step, :, ::step].swapaxes(1, 2))
        contrast = np.ptp(blocks, axis=(2, 3))
        least = max(_LEAST_CONTRAST, float(np.quantile(contrast, 1 - _DETAILED_SHARE)) if contrast.size else 0)
        return cls(frame.time_s, blocks.view(np.uint64)[..., 0] @ _ROW_WEIGHTS, contrast >= least)

    def share_seen_in(self, earlier: list["_Sample"]) -> float | None:
        """Of its detailed blocks, or None with too few of them. Plain blocks repeat in a live picture too."""
        repeated = self.is_detailed & np.any([each.checksums == self.checksums for each in earlier], axis=0)
        quarters = zip(np.array_split(repeated, 4, axis=1), np.array_split(self.is_detailed, 4, axis=1), strict=True)
        # The quarter with the most repeats is left out, since a camera may draw a logo there.
        repeats, detailed = np.sum(sorted((int(r.sum()), int(d.sum())) for r, d in quarters)[:-1], axis=0)
        return float(repeats / detailed) if detailed >= _FEWEST_DETAILED else None


class FreezeDetector:
    """For one stream. Times are the frames' own."""

    def __init__(self) -> None:
        self._keyframe: Frame | None = None
        self._predicted_at_s = self._sampled_at_s = self._inspected_at_s = -math.inf
        self._moved_at_s = self._identical_since_s = -math.inf
        self._still_view: Image | None = None
        self._pixels: Image | None = None
        self._samples: deque[_Sample] = deque(maxlen=_SAMPLES_KEPT)
        self._repeat_shares: deque[float] = deque(maxlen=_COMPARISONS_KEPT)
        self._is_repeating = False

    def receive(self, frame: Frame) -> None:
        """Every frame must pass here, or keyframes are missed. It does no work, and any thread may call it."""
        if frame.source.key_frame or frame.source.pict_type == PictureType.NONE:
            self._keyframe = frame
        if frame.follows_rest or self._keyframe is not frame:
            self._predicted_at_s = frame.time_s

    def inspect(self, frame: Frame) -> None:
        if frame.time_s - self._inspected_at_s < INSPECT_EVERY_S:
            return
        self._inspected_at_s = frame.time_s
        view, keyframe = _without_overlay(frame.thumbnail), self._keyframe
        before, self._pixels = self._pixels, _brightness(frame)
        if before is None or not np.array_equal(before, self._pixels):
            self._identical_since_s = frame.time_s
        if self._still_view is None or difference.has_moved(self._still_view, view):
            self._still_view, self._moved_at_s, self._is_repeating = view, frame.time_s, False
            self._samples.clear()
            self._repeat_shares.clear()
        elif keyframe and keyframe.time_s - self._sampled_at_s >= _SAMPLE_EVERY_S:
            self._sampled_at_s = keyframe.time_s
            self._compare(_Sample.of(keyframe))

    def _compare(self, sample: _Sample) -> None:
        earlier = [
            each
            for each in self._samples
            if sample.time_s - each.time_s >= _COMPARE_AFTER_S and each.checksums.shape == sample.checksums.shape
        ]
        self._samples.append(sample)
        if not earlier:
            return
        if any(np.array_equal(each.checksums, sample.checksums) for each in earlier):
            self._repeat_shares.append(1.0)
        elif self._predicted_at_s < earlier[-1].time_s:
            # In MJPEG each block is coded alone, so many repeat in a live picture. Only a whole repeat counts.
            self._repeat_shares.append(0.0)
        elif (share := sample.share_seen_in(earlier)) is not None:
            self._repeat_shares.append(share)
        # Comparisons that are still to come count as none repeated, so one alone must be very plain.
        needed = _LIVE_SHARE if self._is_repeating else _FROZEN_SHARE
        self._is_repeating = sum(self._repeat_shares) >= needed * _COMPARISONS_KEPT

    @property
    def _still_s(self) -> float:
        return self._inspected_at_s - self._moved_at_s if self._still_view is not None else 0.0

    @property
    def is_frozen(self) -> bool:
        if self._still_s < FROZEN_AFTER_S:
            return False
        return self._is_repeating or self._inspected_at_s - self._identical_since_s >= _IDENTICAL_IS_FROZEN_S

    @property
    def in_doubt_since_s(self) -> float | None:
        """When the picture last changed, if nothing shows since then that it is live."""
        if self._still_s < FROZEN_AFTER_S:
            return None
        if self._repeat_shares:
            is_live = fmean(self._repeat_shares) < _LIVE_SHARE
        else:
            is_live = self._inspected_at_s - self._identical_since_s < FROZEN_AFTER_S and len(self._samples) < 2
        return None if is_live and not self.is_frozen else self._moved_at_s
