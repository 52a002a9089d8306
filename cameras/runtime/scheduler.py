"""Every look, from every camera, waits its turn here. Only the scheduler's threads run the detector."""

import logging
import math
import threading
import time
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from statistics import fmean
from typing import Any, TypeVar

import joblib
import numpy as np

from cameras.phrases import reason
from cameras.runtime import overload, phrases
from cameras.runtime.job_queue import JobQueue, Priority
from core import supervisor
from core.phrases import Phrase
from vision.errors import ModelError
from vision.models.detector import Detector
from vision.models.interface import LookRequest, PersonFinder
from vision.motion.gate import LOOK_EVERY_S, RECHECK_EVERY_S
from vision.types import Image, Person, Survey

logger = logging.getLogger(__name__)

T = TypeVar("T")
Question = Callable[[PersonFinder], T]
"""One call of one of the detector's methods."""
_STALLED_AFTER_S = 10
_RELOAD_EVERY_S = 60
_RETRY_EVERY_S = 20
_THREADS_PER_CORE, _MAX_THREADS = 2, 8
"""A look's thread often waits for its camera's, or for the interpreter. With one to a core, a quarter stood idle."""


def cores() -> int:
    """The number of cores that this process may use, within any limit that its container sets."""
    return int(joblib.cpu_count())


@dataclass(frozen=True, eq=False)
class _Job:
    work: Callable[[], Any]
    priority: Priority
    asked_at_s: float
    future: Future[Any]


class DetectorProxy(PersonFinder):
    """Stands in for the detector. Its subclasses differ only in how a question gets there."""

    @abstractmethod
    def ask(self, question: Question[T]) -> T: ...

    def look(self, image: Image, request: LookRequest | None = None) -> list[Person]:
        return self.ask(lambda detector: detector.look(image, request))

    def survey(self, image: Image, request: LookRequest | None = None) -> Survey | None:
        return self.ask(lambda detector: detector.survey(image, request))


class Scheduler(DetectorProxy):
    """Holds the detector, and runs one job at a time on each of its threads, the most urgent first."""

    def __init__(self, load: Callable[[], Detector] = Detector) -> None:
        self.pace = overload.Pace()
        self.cameras = self._threads = 0
        self._load = load
        self._detector: Detector | None = None
        self._load_error: Phrase | str = ""
        self._loaded_at_s = -math.inf
        self._load_lock = threading.Lock()
        self._look_error: Phrase | str = ""
        self._failed_at_s = -math.inf
        self._changed = threading.Condition()
        self._queue: JobQueue[_Job] = JobQueue()
        self._busy_since_s: dict[_Job, float] = {}
        self._period_began_s = time.monotonic()
        self._busy_s = self._ordinary_cpu_s = 0.0
        self._waits_s: defaultdict[Priority, list[float]] = defaultdict(list)

    def start(self, threads: int | None = None) -> None:
        self.load()
        self._threads = threads = threads or min(_THREADS_PER_CORE * cores(), _MAX_THREADS)
        for number in range(threads):
            supervisor.keep_thread(f"looks-{number}", self._work)
        supervisor.keep_thread("pace", partial(self._keep_pace, threads, cores()))

    def load(self) -> Detector | None:
        """A missing model is tried again each minute, and the rest of the server runs meanwhile."""
        due = self._detector is None and time.monotonic() - self._loaded_at_s >= _RELOAD_EVERY_S
        if due and self._load_lock.acquire(blocking=False):
            try:
                self._detector = self._load()
            except ModelError as error:
                self._load_error = reason(error)
                logger.error("%s", error)
            finally:
                self._loaded_at_s = time.monotonic()
                self._load_lock.release()
        return self._detector

    def use(self, detector: Detector) -> None:
        """Looks that have begun finish with the detector from before."""
        self._detector = detector

    @property
    def notice(self) -> Phrase | str:
        """A warning for administrators while looks are thinned, and empty otherwise."""
        return self.pace.notice(self.cameras)

    @property
    def model_version(self) -> str:
        return self._detector.version if self._detector else ""

    @property
    def fault(self) -> Phrase | str:
        """Why looks are not being made. Empty when they are."""
        if self._detector is None:
            return self._load_error or phrases.detector_not_started()
        if any(time.monotonic() - since_s > _STALLED_AFTER_S for since_s in list(self._busy_since_s.values())):
            return phrases.detector_stalled()
        return self._look_error

    def ask(self, question: Question[T]) -> T:
        """Runs the detector at once. Only jobs may call this, since they are on the scheduler's threads."""
        if self._detector is None:
            raise ModelError(self.fault)
        try:
            answer = question(self._detector)
        except Exception as error:
            self._look_error = phrases.detector_failed(type(error).__name__)
            self._failed_at_s = time.monotonic()
            raise
        self._look_error = ""
        return answer

    def submit(self, job: Callable[[], T], priority: Priority) -> Future[T]:
        future: Future[T] = Future()
        with self._changed:
            now_s = time.monotonic()
            self._queue.add(_Job(job, priority, now_s, future), priority, now_s)
            self._changed.notify()
        return future

    @contextmanager
    def counting_camera(self) -> Iterator[None]:
        with self._changed:
            self.cameras += 1
        try:
            yield
        finally:
            with self._changed:
                self.cameras -= 1

    def count_cpu(self, priority: Priority, cpu_s: float) -> None:
        """The pace needs to know what ordinary looks cost, since thinning them saves just that."""
        if priority is Priority.CAMERA:
            with self._changed:
                self._ordinary_cpu_s += cpu_s

    def wait_until_idle(self) -> None:
        """Python aborts if it exits while a thread is inside the detector."""
        while True:
            with self._changed:
                if not (self._queue or self._busy_since_s):
                    return
            time.sleep(0.02)

    def _work(self) -> None:
        while True:
            with self._changed:
                while not (job := self._next_job()):
                    self._changed.wait()
                self._busy_since_s[job] = began_s = time.monotonic()
                self._waits_s[job.priority].append(began_s - job.asked_at_s)
            cpu_before_s = time.thread_time()
            _run(job.work, job.future)
            self.count_cpu(job.priority, time.thread_time() - cpu_before_s)
            with self._changed:
                self._busy_s += self._spent_s(job, time.monotonic())
                del self._busy_since_s[job]

    def _next_job(self) -> _Job | None:
        """A job that can wait gets only a core that is free, since it would slow the looks that are running."""
        has_free_core = len(self._busy_since_s) * _THREADS_PER_CORE < self._threads
        return self._queue.take(math.inf if has_free_core else time.monotonic())

    def _spent_s(self, job: _Job, now_s: float) -> float:
        """The job's time in this period. Work that gives way to a moving room is no reason to thin its looks."""
        if job.priority.can_wait:
            return 0.0
        return now_s - max(self._busy_since_s[job], self._period_began_s)

    def _wait_s(self, priority: Priority, now_s: float) -> float:
        """The mean in this period. In the worst overload, whole periods pass in which no camera gets its turn."""
        return fmean(self._waits_s[priority] or [self._queue.longest_wait_s(priority, now_s)])

    def _keep_pace(self, threads: int, usable_cores: int) -> None:
        while True:
            cpu_before_s = time.process_time()
            time.sleep(overload.PERIOD_S)
            with self._changed:
                now_s = time.monotonic()
                length_s = now_s - self._period_began_s
                still_wait_s = self._wait_s(Priority.STILL_ROOM, now_s) * LOOK_EVERY_S / RECHECK_EVERY_S
                wait_s = max(self._wait_s(Priority.CAMERA, now_s), still_wait_s)
                busy_s = self._busy_s + sum(self._spent_s(job, now_s) for job in self._busy_since_s)
                ordinary_cpu_s, self._ordinary_cpu_s = self._ordinary_cpu_s, 0.0
                self._period_began_s, self._busy_s, self._waits_s = now_s, 0.0, defaultdict(list)
            period = overload.Period(
                busy_share=busy_s / length_s / threads,
                cpu_share=(time.process_time() - cpu_before_s) / length_s / usable_cores,
                wait_s=wait_s,
                ordinary_cpu_share=ordinary_cpu_s / length_s / usable_cores,
                threads_share=threads / usable_cores,
            )
            self.pace.note(period)
            self._retry_when_idle()

    def _retry_when_idle(self) -> None:
        """A failed look costs a node its cameras, and without cameras no later look would clear the fault."""
        if self._look_error and not self.cameras and time.monotonic() - self._failed_at_s >= _RETRY_EVERY_S:
            with suppress(Exception):  # It stays as the fault.
                self.look(np.zeros((360, 640, 3), np.uint8))


def _run(work: Callable[[], T], future: Future[T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)


class Turn:
    """A camera's place in the queue. Once it has begun, one of the scheduler's threads serves that camera alone.

    So a look back, which runs the detector several times, waits in the queue only once.
    """

    def __init__(self, scheduler: Scheduler, priority: Priority) -> None:
        self.begun = threading.Event()
        self._scheduler, self.priority = scheduler, priority
        self._requests: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._job = scheduler.submit(self._serve, priority)

    def _serve(self) -> None:
        self.begun.set()
        while request := self._requests.get():
            request()

    def ask(self, question: Question[T]) -> Future[T]:
        answer: Future[T] = Future()
        self._requests.put(lambda: _run(partial(self._scheduler.ask, question), answer))
        return answer

    def end(self, own_cpu_s: float) -> None:
        """Frees the thread, or gives up the place. `own_cpu_s` is what the look cost on the camera's own thread."""
        self._job.cancel()
        self._requests.put(None)
        self._scheduler.count_cpu(self.priority, own_cpu_s)


class BackgroundDetector(DetectorProxy):
    """A detector for work that nobody's safety depends on. Each look yields to the cameras."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    def ask(self, question: Question[T]) -> T:
        return self._scheduler.submit(partial(self._scheduler.ask, question), Priority.BACKGROUND).result()
