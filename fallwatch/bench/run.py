"""One run, from the videos to the figures. Django must be set up first."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from cameras.runtime.scheduler import Scheduler, cores
from fallwatch.bench import baseline, plan, player, report, streams
from fallwatch.server import memory
from vision.analysis import analyse
from vision.errors import VideoError
from vision.models.detector import Detector

_BASELINE_SAMPLE_S = 10


def _detected(detector: Detector, path: Path) -> plan.Video:
    analysis = analyse(path, detector)
    if analysis.error:
        raise VideoError(f"{path}: {analysis.error}")
    return plan.Video(path, analysis.duration_s, analysis.alerts)


def run(
    paths: Sequence[Path], cameras: int, moving: int, seconds: float | None, scratch: Path, *, with_baseline: bool
) -> report.Figures:
    memory.keep_flat()
    detector = Detector()
    if with_baseline:
        baseline.interpreter()
    with ThreadPoolExecutor(cores()) as threads:
        videos = list(threads.map(partial(_detected, detector), paths))
    seconds = seconds or plan.seconds_to_play_all(videos, max(moving, 1))
    playlists = plan.playlists(videos, moving, seconds)
    if cameras > moving:
        still = _detected(detector, streams.still_room(paths[0], seconds, scratch / "still-room.mp4"))
        playlists += plan.playlists([still], cameras - moving, seconds)
    plays = [play for playlist in playlists for play in playlist]

    played = list({play.video.path for play in plays})
    costs = dict(zip(played, baseline.measure(played, _BASELINE_SAMPLE_S), strict=True)) if with_baseline else None

    scheduler = Scheduler(lambda: detector)
    scheduler.start()
    load = asyncio.run(player.run(playlists, scheduler, seconds))
    scheduler.wait_until_idle()
    return {
        "cameras": cameras,
        "moving_cameras": moving,
        "seconds": round(seconds, 1),
        **report.of_alerts(plays),
        **report.of_looks(plays, seconds),
        "cores": round(load.cores, 2),
        "cores_available": cores(),
        "rss_mb": round(load.rss_mb),
        "look_every_s": round(load.look_every_s, 2),
        "notice": load.notice,
        "baseline": report.of_baseline(plays, seconds, costs) if costs else None,
    }
