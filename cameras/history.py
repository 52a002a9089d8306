"""The last seconds of a camera, in memory, compressed, and already made private."""

import tempfile
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from vision import motion, pictures
from vision.frames import Frame
from vision.privacy import Mode, Privacy
from vision.types import Image, Person
from vision.video import VideoWriter

BEFORE_S = 15.0
AFTER_S = 15.0
_EVERY_S = 0.15
_UNCHANGED_EVERY_S = 1.0
_SIDE_PX = 640
_MAX_BYTES = 16_000_000

Still = tuple[float, bytes]


class History:
    def __init__(self, privacy: Privacy) -> None:
        self.privacy = privacy
        self._stills: deque[Still] = deque()
        self._bytes = 0
        self._thumbnail: Image | None = None
        self._people: Sequence[Person] = ()

    def wants(self, frame: Frame, people: Sequence[Person], *, someone_down: bool) -> bool:
        """A still room needs few pictures. Someone on the floor gets them all, since a small movement matters then."""
        if self._thumbnail is None or not self._stills:
            return True
        since_s = frame.time_s - self._stills[-1][0]
        if since_s < _EVERY_S:
            return False
        if since_s >= _UNCHANGED_EVERY_S or people != self._people:
            return True
        shows_room = self.privacy.mode is not Mode.FIGURE
        return shows_room and (someone_down or motion.has_moved(self._thumbnail, frame.thumbnail))

    def add(self, frame: Frame, people: Sequence[Person], hold_s: float) -> None:
        """A clip starts before the fall, and is cut well after the alert, which comes `hold_s` later."""
        time_s, self._thumbnail, self._people = frame.time_s, frame.thumbnail, people
        jpeg = pictures.to_jpeg(self.privacy.render(frame.scaled(_SIDE_PX), people), 75)
        self._stills.append((time_s, jpeg))
        self._bytes += len(jpeg)
        while self._bytes > _MAX_BYTES or time_s - self._stills[0][0] > BEFORE_S + hold_s + AFTER_S + 5:
            self._bytes -= len(self._stills.popleft()[1])

    def since(self, time_s: float) -> list[Still]:
        return [still for still in list(self._stills) if still[0] >= time_s]


def encode(stills: Sequence[Still]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")
        with VideoWriter(path, rate=15) as writer:
            for time_s, jpeg in stills:
                writer.write(pictures.from_jpeg(jpeg), time_s - stills[0][0])
        return path.read_bytes()
