"""A thread for each IP camera or stand-in file, so that one that hangs holds up nothing else."""

import logging
import threading
import time
from contextlib import closing
from pathlib import Path

from cameras.ingest import ip
from cameras.ingest.address import Address
from cameras.phrases import reason
from cameras.runtime import phrases
from cameras.runtime.worker import CameraWorker
from core.phrases import Phrase
from vision.errors import VideoError
from vision.media.frames import Frame
from vision.media.video import VideoFile

logger = logging.getLogger(__name__)

_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.5, 5.0
# Cameras lock an account after about five wrong passwords, but may also refuse a right one while they start.
_WRONG_PASSWORD_TRIES, _WRONG_PASSWORD_WAIT_S = 3, 60.0


def _explain(error: Exception) -> Phrase | str:
    """Only our own errors are quoted, since another's may hold the camera's password."""
    if isinstance(error, VideoError):
        return reason(error)
    return phrases.reading_failed(type(error).__name__)


class Reader(threading.Thread):
    """Offers a source's frames to a worker, and opens the source again whenever it ends or fails."""

    def __init__(self, source: Address | Path, worker: CameraWorker) -> None:
        super().__init__(name=f"reader-{worker.camera_id}", daemon=True)
        self._source = source
        self._worker = worker
        self._stopped = threading.Event()

    def stop(self) -> None:
        self._stopped.set()

    def run(self) -> None:
        wait_s, refusals = _FIRST_WAIT_S, 0
        while not self._stopped.is_set():
            started_s, was_refused = time.monotonic(), False
            problem: Phrase | str = ""
            try:
                if isinstance(self._source, Path):
                    self._play(self._source)
                    continue
                self._read(self._source)
            except Exception as error:
                problem, was_refused = _explain(error), isinstance(error, ip.LoginError)
            if problem != self._worker.source_error and not self._stopped.is_set():
                logger.warning("Camera %s: %s", self._worker.camera_id, problem)
                self._worker.source_error = problem
            # Read once, since the node may empty the slot at any moment.
            newest = self._worker.newest
            worked = newest is not None and newest.time_s > started_s
            wait_s = _FIRST_WAIT_S if worked else min(wait_s * 2, _LONGEST_WAIT_S)
            refusals = refusals + 1 if was_refused else 0
            self._stopped.wait(_WRONG_PASSWORD_WAIT_S if refusals >= _WRONG_PASSWORD_TRIES else wait_s)

    def _read(self, address: Address) -> None:
        with closing(ip.frames(address, self._worker.may_rest)) as stream:
            for frame in stream:
                if self._stopped.is_set():
                    return
                self._worker.offer(frame)

    def _play(self, path: Path) -> None:
        """Plays the file once, in real time. Someone left on the floor stays there until their incident is closed."""
        started_s = time.monotonic()
        frame: Frame | None = None
        for frame in VideoFile(path, self._worker.may_rest).as_camera():
            if self._stopped.wait(max(started_s + frame.time_s + frame.late_s - time.monotonic(), 0)):
                return
            self._worker.offer(frame)
        while frame and self._worker.snapshot.alert_ids and not self._stopped.wait(0.2):
            self._worker.offer(frame)
