"""The last seconds of a camera, in memory, compressed, and already made private."""

import tempfile
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vision.media import pictures
from vision.media.frames import Frame
from vision.media.privacy import Mode, Privacy, Reduced, strictest
from vision.media.video import VideoWriter
from vision.motion import difference
from vision.types import Image, Person

BEFORE_S = 15.0
AFTER_S = 15.0
_EVERY_S = 0.15
_UNCHANGED_EVERY_S = 1.0
_MAX_BYTES = 16_000_000


class Still(NamedTuple):
    time_s: float
    jpeg: bytes
    """Of the reduced picture. Few stills are ever wanted, so their figures are drawn only then."""
    size_px: tuple[int, int]
    privacy: Privacy
    """The privacy that applied when it was made."""
    people: Sequence[Person]
    turns: int
    """Those that its frame was given."""

    @property
    def image(self) -> Image:
        return self.privacy.draw(Reduced(pictures.from_jpeg(self.jpeg), self.size_px), self.people)

    def under(self, privacy: Privacy) -> "Still":
        """Consent or masks may have changed since. The stricter of then and now applies."""
        stricter = replace(privacy, mode=strictest(privacy.mode, self.privacy.mode))
        if (stricter.mode, stricter.masks) == (self.privacy.mode, self.privacy.masks):
            return self
        return _still(self.time_s, self.image, stricter, self.people, self.turns)


def _still(time_s: float, image: Image, privacy: Privacy, people: Sequence[Person], turns: int) -> Still:
    applied = privacy.for_picture(image)
    pixels, size_px = applied.reduce(image)
    jpeg = pictures.to_jpeg(pixels, 75 if applied.mode is Mode.FULL else 98)
    return Still(time_s, jpeg, size_px, applied, people, turns)


class History:
    """The clip buffer of one camera. Only that camera's thread may use it."""

    def __init__(self, privacy: Privacy) -> None:
        self.privacy = privacy
        self._stills: deque[Still] = deque()
        self._held_bytes = 0
        self._thumbnail: Image | None = None
        self._people: Sequence[Person] = ()

    def follow(self, privacy: Privacy, *, may_keep: bool) -> None:
        """What is held stays when the privacy changes, since it may show a fall. It is made to fit when it is cut."""
        self.privacy = privacy
        if not may_keep:
            self._stills, self._held_bytes = deque(), 0

    def wants(self, frame: Frame, people: Sequence[Person], *, someone_down: bool) -> bool:
        """A still room needs few pictures. Someone on the floor gets them all, since a small movement matters then."""
        stills = self._stills
        if self._thumbnail is None or not stills:
            return True
        since_s = frame.time_s - stills[-1].time_s
        if since_s < _EVERY_S:
            return False
        if since_s >= _UNCHANGED_EVERY_S or people != self._people:
            return True
        shows_room = self.privacy.mode is not Mode.FIGURE
        return shows_room and (someone_down or difference.has_moved(self._thumbnail, frame.thumbnail))

    def add(self, frame: Frame, people: Sequence[Person], hold_s: float) -> None:
        """A clip starts before the fall, and is cut well after the alert, which comes `hold_s` later."""
        self._thumbnail, self._people, stills = frame.thumbnail, people, self._stills
        stills.append(_still(frame.time_s, frame.scaled(self.privacy.needed_px), self.privacy, people, frame.turns))
        self._held_bytes += len(stills[-1].jpeg)
        while self._held_bytes > _MAX_BYTES or frame.time_s - stills[0].time_s > BEFORE_S + hold_s + AFTER_S + 5:
            self._held_bytes -= len(stills.popleft().jpeg)

    @property
    def stills(self) -> tuple[Still, ...]:
        return tuple(self._stills)


def encode(stills: Sequence[Still]) -> bytes:
    """If the picture was turned meanwhile, the earlier stills are turned too."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")
        with VideoWriter(path, rate=15) as writer:
            for still in stills:
                image = np.rot90(still.image, stills[-1].turns - still.turns)
                writer.write(np.ascontiguousarray(image), still.time_s - stills[0].time_s)
        return path.read_bytes()
