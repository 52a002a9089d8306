"""Every look, from every camera, waits its turn here and runs off the event loop."""

import itertools
import logging
import math
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from enum import Enum
from queue import PriorityQueue
from typing import Any, TypeVar

from vision.detector import Detector
from vision.errors import ModelError
from vision.types import Image, Person

logger = logging.getLogger(__name__)

T = TypeVar("T")
_STALLED_AFTER_S = 10
_RELOAD_EVERY_S = 60


class Priority(Enum):
    """Seconds added to the time of asking. Waiting makes up for them, so no camera starves."""

    SUSPECTED_FALL = 0.0
    CAMERA = 1.0
    BACKGROUND = 30.0


class Scheduler:
    def __init__(self, load: Callable[[], Detector] = Detector) -> None:
        self._load = load
        self._detector: Detector | None = None
        self._load_error = ""
        self._loaded_at_s = -math.inf
        self._load_lock = threading.Lock()
        self._jobs: PriorityQueue[tuple[float, int, Callable[[], Any], Future[Any]]] = PriorityQueue()
        self._numbers = itertools.count()
        self._busy_since_s: dict[int, float] = {}
        self._look_error = ""

    def start(self, threads: int = min(os.cpu_count() or 1, 8)) -> None:
        self.load()
        for number in range(threads):
            threading.Thread(target=self._work, name=f"looks-{number}", daemon=True).start()

    def load(self) -> Detector | None:
        """A missing model is tried again each minute, and the rest of the server runs meanwhile."""
        due = self._detector is None and time.monotonic() - self._loaded_at_s >= _RELOAD_EVERY_S
        if due and self._load_lock.acquire(blocking=False):
            try:
                self._detector = self._load()
            except ModelError as error:
                self._load_error = str(error)
                logger.error("%s", error)
            finally:
                self._loaded_at_s = time.monotonic()
                self._load_lock.release()
        return self._detector

    @property
    def model_version(self) -> str:
        return self._detector.version if self._detector else ""

    @property
    def fault(self) -> str:
        """Why looks are not being made. Empty when they are."""
        if self._detector is None:
            return self._load_error or "The detector has not started."
        if any(time.monotonic() - since_s > _STALLED_AFTER_S for since_s in list(self._busy_since_s.values())):
            return "The detector has stalled."
        return self._look_error

    def look(self, image: Image) -> list[Person]:
        """For jobs, which already run on the scheduler's threads."""
        if self._detector is None:
            raise ModelError(self.fault)
        try:
            people = self._detector.look(image)
        except Exception as error:
            self._look_error = f"The detector failed ({type(error).__name__})."
            raise
        self._look_error = ""
        return people

    def submit(self, job: Callable[[], T], priority: Priority) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((time.monotonic() + priority.value, next(self._numbers), job, future))
        return future

    def _work(self) -> None:
        while True:
            _, number, job, future = self._jobs.get()
            if not future.set_running_or_notify_cancel():
                continue
            self._busy_since_s[number] = time.monotonic()
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
            finally:
                del self._busy_since_s[number]


class BackgroundEyes:
    """A detector for work that nobody's safety depends on. Each look yields to the cameras."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def look(self, image: Image) -> list[Person]:
        return self._scheduler.submit(lambda: self._scheduler.look(image), Priority.BACKGROUND).result()
