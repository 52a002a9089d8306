"""The last seconds of a camera, in memory, compressed, and already made private."""

import math
import tempfile
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from vision import pictures
from vision.privacy import Privacy
from vision.types import Image
from vision.video import VideoWriter

BEFORE_S = 15.0
AFTER_S = 15.0
_EVERY_S = 0.15
_MAX_BYTES = 16_000_000

Still = tuple[float, bytes]


class History:
    def __init__(self, privacy: Privacy) -> None:
        self.privacy = privacy
        self._stills: deque[Still] = deque()
        self._bytes = 0

    def wants(self, time_s: float) -> bool:
        return time_s - (self._stills[-1][0] if self._stills else -math.inf) >= _EVERY_S

    def add(self, time_s: float, image: Image, hold_s: float) -> None:
        """A clip starts before the fall, and is cut well after the alert, which comes `hold_s` later."""
        jpeg = pictures.to_jpeg(image, 75)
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
