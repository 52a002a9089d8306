"""A real worker, camera thread, pipeline and scheduler, around a detector that the test controls."""

import asyncio
import threading
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

from cameras.runtime.scheduler import Scheduler
from cameras.runtime.worker import CameraWorker
from fallwatch.bench.player import config_for
from tests.support.people import frame, scene
from vision.falls.settings import Settings


class Rig:
    """One camera in a room where something always moves."""

    def __init__(self, people, **changes):
        self.looks, self.alerts, self.people, self.may_finish = 0, [], people, threading.Event()
        self.may_finish.set()
        self.picture, self.survey = lambda: scene(time.monotonic_ns()), lambda _image: None
        self.scheduler = Scheduler(
            lambda: SimpleNamespace(look=self._look, survey=lambda image, _: self.survey(image), version="")
        )
        self.scheduler.pace.note = lambda _: None
        self.scheduler.start(threads=1)
        self.reporter = SimpleNamespace(alert=lambda seen, _: self.alerts.append(seen), recovery=lambda *_: None)
        config = replace(config_for(Path()), settings=Settings(fall_hold_s=1, found_hold_s=1), **changes)
        self.worker = CameraWorker(uuid4(), config, self.scheduler, self.reporter)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def _look(self, *_):
        self.looks += 1
        self.may_finish.wait(30)
        return list(self.people)

    def on_loop(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(20)

    def start(self):
        async def start():
            return self.worker.start()

        self.thread = self.on_loop(start())
        return self

    def close(self):
        self.worker.stop()
        self.may_finish.set()
        self.thread.join(20)
        self._loop.call_soon_threadsafe(self._loop.stop)

    def until(self, condition, *, streaming=True):
        deadline_s = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline_s
            if streaming:
                self.worker.offer(frame(0, self.picture()))
            time.sleep(0.04)

    def until_status(self, status):
        self.until(lambda: self.worker.status()[0] is status)

    def until_more_stills(self, count):
        wanted = len(self.worker.snapshot.stills) + count
        self.until(lambda: len(self.worker.snapshot.stills) >= wanted)

    def change(self, **changes):
        self.worker.configure(replace(self.worker.config, **changes))
