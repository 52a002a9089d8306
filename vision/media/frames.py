"""A decoded frame and its time. Pixels are converted only when someone asks for them."""

import threading
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from vision.media import pictures
from vision.types import Image

_IMAGE_SIDE_PX = 960
_THUMBNAIL_SIDE_PX = 96


class _Reformatters(threading.local):
    """Setting one up costs three times what a thumbnail does. A frame's own is shared, and so unsafe in threads."""

    def __init__(self) -> None:
        self.by_format = {"gray": VideoReformatter(), "rgb24": VideoReformatter()}


_reformatters = _Reformatters()


@dataclass(frozen=True)
class Frame:
    """One decoded picture. `time_s` is on the monotonic clock for a camera, and from the start for a file."""

    time_s: float
    source: av.VideoFrame
    pixel_aspect: float = 1.0
    held: bool = False
    """True for the repeats of a file's last frame."""
    turns: int = 0
    """Quarter turns anticlockwise that every conversion applies, on top of any that the video itself asks for."""
    late_s: float = 0.0
    """How long it waited to be decoded, because the room had been at rest."""
    follows_rest: bool = False
    """The frames before it were never decoded, since this one showed no change."""

    # Not functools.cached_property: in Python 3.11 its one lock would make all cameras convert in turn.
    _converted: dict[tuple[float, str, float, int], Image] = field(default_factory=dict, repr=False, compare=False)

    def turned(self, turns: int) -> "Frame":
        """With these turns in place of its own."""
        return self if turns == self.turns else replace(self, turns=turns)

    def shaped(self, aspect: float | None) -> "Frame":
        """Stretched to this width over height, before its `turns`. None leaves it as the camera sends it."""
        if aspect is None:
            return self
        source_aspect = 1 / aspect if self._own_turns % 2 else aspect
        return replace(self, pixel_aspect=source_aspect * self.source.height / self.source.width)

    def for_keeping(self, side_px: int) -> "Frame":
        """Holds about as much memory as a picture of this size. Most kept frames are never converted at all."""
        if self.source.width * self.source.height <= 2 * side_px**2:
            return replace(self, _converted={})
        return Frame(self.time_s, av.VideoFrame.from_ndarray(self.scaled(side_px), "rgb24"))

    @property
    def _own_turns(self) -> int:
        return round(self.source.rotation / 90)

    @property
    def image(self) -> Image:
        return self.scaled(_IMAGE_SIDE_PX)

    def scaled(self, side_px: int) -> Image:
        """RGB, with no side longer than this. It costs a third of what resizing `image` does."""
        return self._pixels(side_px, "rgb24")

    @property
    def thumbnail(self) -> Image:
        """A small grey copy, for the cheap checks that run on every frame."""
        return self._pixels(_THUMBNAIL_SIDE_PX, "gray")

    def _pixels(self, side_px: int, pixel_format: str) -> Image:
        fitted_px = min(side_px, max(self.source.width * self.pixel_aspect, self.source.height))
        key = fitted_px, pixel_format, self.pixel_aspect, self.turns
        if key not in self._converted:
            if self.turns:
                # The health checks convert the picture as it was sent, so turning that saves a second conversion.
                pixels = np.rot90(self.turned(0)._pixels(side_px, pixel_format), self.turns)
            else:
                pixels = self._convert(fitted_px, pixel_format)
            self._converted[key] = np.ascontiguousarray(pixels, np.uint8)
        return self._converted[key]

    def _convert(self, side_px: float, pixel_format: str) -> Image:
        columns, rows = pictures.fitted_size(self.source.width * self.pixel_aspect, self.source.height, side_px)
        reformatter = _reformatters.by_format[pixel_format]
        converted = reformatter.reformat(self.source, columns, rows, pixel_format, interpolation="AREA", threads=1)
        return np.asarray(np.rot90(converted.to_ndarray(), self._own_turns), np.uint8)


class Framing(NamedTuple):
    """How a camera's frames are made into upright pictures of the right shape."""

    turns: int = 0
    aspect: float | None = None

    def of(self, frame: Frame) -> Frame:
        return frame.shaped(self.aspect).turned(self.turns)
