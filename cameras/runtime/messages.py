"""What passes between a camera's thread and the rest of the process."""

import math
import threading
import time
import uuid
from collections import deque
from dataclasses import dataclass, field

from cameras.runtime import clip_buffer
from cameras.runtime.config import CameraConfig
from cameras.runtime.health import Vitals
from cameras.runtime.room_memory import Learnt
from vision.media.frames import Frame, Framing
from vision.pipeline import Look
from vision.types import Person

STEP_EVERY_S = 0.1
MAX_BACKLOG = 40
"""Four seconds of steps: the longest rest, and the time that it takes to catch up on it."""
_VIEWER_STAYS_S = 10.0


@dataclass
class Inbox:
    """Each message overwrites the one before it and is immutable, so nothing queues up and no sender waits."""

    config: CameraConfig
    newest: Frame | None = None
    newest_by_type: dict[object, Frame] = field(default_factory=dict)
    """The frames that have come since the last step, one of each picture type. The freeze check needs the keyframes."""
    dismissed: frozenset[uuid.UUID] = frozenset()
    """The alerts whose incidents have been closed."""
    learnt: Learnt | None = None
    """What to remember of the room, in place of whatever has been learnt so far."""
    viewed_at_s: float = -math.inf
    late: deque[Frame] = field(default_factory=lambda: deque(maxlen=MAX_BACKLOG))
    """The frames of a rest that has ended, which came before `newest`."""
    stopped: threading.Event = field(default_factory=threading.Event)
    news: threading.Event = field(default_factory=threading.Event)
    """Wakes a camera that has nothing to do."""
    _late_at_s: float = -math.inf

    @property
    def is_watched(self) -> bool:
        return time.monotonic() - self.viewed_at_s < _VIEWER_STAYS_S or self.config.tester is not None

    def catch_up(self, frame: Frame) -> None:
        if frame.time_s - self._late_at_s >= STEP_EVERY_S:
            self._late_at_s = frame.time_s
            self.late.append(frame)


@dataclass(frozen=True)
class Snapshot:
    """What the camera knew after its last step."""

    vitals: Vitals
    framing: Framing
    """What is being done to the camera's frames. The people are in the picture that this gives."""
    people: tuple[Person, ...] = ()
    alert_ids: frozenset[uuid.UUID] = frozenset()
    is_deciding: bool = False
    is_at_rest: bool = False
    stills: tuple[clip_buffer.Still, ...] = ()
    """Clips are cut from these."""
    learnt: Learnt | None = None


@dataclass(frozen=True)
class LookResult:
    look: Look
    frame: Frame
    """It is turned as the look saw it."""
    trial: bool
    """The camera was in trial mode or a room test."""
    config: CameraConfig
    """Its zones and masks fit this frame."""
