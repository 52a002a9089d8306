"""Plays videos in real time through the server's own readers, workers and scheduler."""

import asyncio
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import psutil

from cameras import signals
from cameras.events.sightings import Seen
from cameras.ingest.readers import Reader
from cameras.runtime.config import CameraConfig
from cameras.runtime.scheduler import Scheduler
from cameras.runtime.worker import CameraWorker
from fallwatch.bench.plan import Play
from residents.models.room import ViewMode
from residents.occupancy import Permits
from vision.falls.events import Kind
from vision.falls.settings import Settings
from vision.media.privacy import Mode, Privacy
from vision.motion.gate import RECHECK_EVERY_S
from vision.pipeline import Look

_SAMPLE_EVERY_S = 0.25
_GOLDEN = 0.618
"""Steps of this share spread any run of cameras evenly, and so the moving ones too, which come first."""


@dataclass
class Load:
    cores: float = 0.0
    rss_mb: float = 0.0
    look_every_s: float = 0.0
    """The longest that the scheduler thinned looks to."""
    notice: str = ""


def config_for(source: Path) -> CameraConfig:
    """Uses the costliest kind of clip buffer: clips are kept, and blurred."""
    permits = Permits(
        monitoring=True,
        stills=True,
        clips=True,
        live_view=False,
        live_anytime=False,
        audio=False,
        view_mode=ViewMode.BLURRED,
    )
    return CameraConfig(
        source=source,
        paused=None,
        trial=False,
        settings=Settings(),
        zones=(),
        privacy=Privacy(Mode.BLURRED),
        permits=permits,
        outline=b"",
    )


class _Stopwatch:
    """Stands where the database would, and notes when each alert and look comes."""

    def __init__(self, play: Play) -> None:
        self.camera_id = uuid.uuid4()
        self._play = play
        self._started_s = time.monotonic()

    def alert(self, seen: Seen, config: CameraConfig) -> None:
        if seen.alert.kind is not Kind.POSSIBLE_FALL:
            self._play.alerts_at_s.append(time.monotonic() - self._started_s)

    def recovery(self, camera_id: uuid.UUID, alert_id: uuid.UUID, up_at: datetime) -> None:
        pass

    def looked(self, camera_id: uuid.UUID, look: Look, **_: object) -> None:
        if camera_id == self.camera_id:
            self._play.looks_at_s.append(look.time_s - self._started_s)


async def _play(play: Play, scheduler: Scheduler) -> None:
    """Uses a new worker, since `detect` too starts each video afresh."""
    stopwatch = _Stopwatch(play)
    worker = CameraWorker(stopwatch.camera_id, config_for(play.video.path), scheduler, stopwatch)
    reader, thread = Reader(play.video.path, worker), worker.start()
    signals.looked.connect(stopwatch.looked)
    reader.start()
    try:
        await asyncio.sleep(play.length_s)
    finally:
        reader.stop()
        worker.stop()
        signals.looked.disconnect(stopwatch.looked)
    await asyncio.to_thread(thread.join)


async def _camera(playlist: Sequence[Play], scheduler: Scheduler, after_s: float) -> None:
    await asyncio.sleep(after_s)
    for play in playlist:
        await _play(play, scheduler)


async def _measure(scheduler: Scheduler, from_s: float, until_s: float) -> Load:
    ends_s = time.monotonic() + until_s
    await asyncio.sleep(from_s)
    load, process = Load(), psutil.Process()
    began_s, cpu_before_s = time.monotonic(), time.process_time()
    while time.monotonic() < ends_s:
        load.rss_mb = max(load.rss_mb, process.memory_info().rss / 1e6)
        load.look_every_s = max(load.look_every_s, scheduler.pace.look_every_s)
        load.notice = str(scheduler.notice) or load.notice
        await asyncio.sleep(_SAMPLE_EVERY_S)
    load.cores = (time.process_time() - cpu_before_s) / (time.monotonic() - began_s)
    return load


async def run(playlists: Sequence[Sequence[Play]], scheduler: Scheduler, seconds: float) -> Load:
    """Cameras start one after another, as real ones are not in step. The load is measured while all of them play."""
    spread_s = min(RECHECK_EVERY_S, seconds / 8)
    cameras = (_camera(plays, scheduler, spread_s * (number * _GOLDEN % 1)) for number, plays in enumerate(playlists))
    load, _ = await asyncio.gather(_measure(scheduler, spread_s, seconds), asyncio.gather(*cameras))
    return load
