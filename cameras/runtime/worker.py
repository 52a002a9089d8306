"""One camera, as the rest of the process sees it: frames and messages go in, and its status and alerts come out."""

import asyncio
import math
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, partial

from django.utils import timezone

from cameras import phrases, signals
from cameras.events import clips, sightings
from cameras.events.reporter import Reporter
from cameras.models.camera import Status
from cameras.runtime.camera_thread import CameraThread
from cameras.runtime.config import CameraConfig
from cameras.runtime.messages import Inbox, LookResult, Snapshot
from cameras.runtime.room_memory import Learnt
from cameras.runtime.scheduler import Scheduler
from cameras.status import coverage, status_reports
from core import supervisor
from core.background import in_database
from core.phrases import Phrase
from vision.media.frames import Frame
from vision.pipeline import Look
from vision.room.states import Situation, State

_DOUBT_FROM = 0.25
"""A floor score that is too low for an alert, and too high to tell anyone that all is well."""


def _may_be_on_floor(look: Look) -> bool:
    return look.someone_down or (look.situation.state is State.UNKNOWN and look.floor_score >= _DOUBT_FROM)


@cache
def _clip_thread() -> ThreadPoolExecutor:
    """A clip takes a second or two to encode. Several at once would take the cores from the looks."""
    return ThreadPoolExecutor(1, "clips")


def _wall_time(time_s: float) -> datetime:
    return timezone.now() - timedelta(seconds=time.monotonic() - time_s)


class CameraWorker:
    """Any thread may offer a frame, send a message or read the properties. The rest is for the event loop."""

    def __init__(self, camera_id: uuid.UUID, config: CameraConfig, scheduler: Scheduler, reporter: Reporter) -> None:
        self.camera_id = camera_id
        self.source_error: Phrase | str = ""
        self._inbox = Inbox(config)
        self._thread = CameraThread(camera_id, self._inbox, scheduler)
        self._look: Look | None = None
        """The last one, unless the camera has stopped seeing since."""
        self._scheduler = scheduler
        self._reporter = reporter
        self._reported: set[uuid.UUID] = set()

    def start(self) -> threading.Thread:
        """Starts the camera's thread, whose looks are then reported on this event loop."""
        loop = asyncio.get_running_loop()

        def on_look(result: LookResult) -> None:
            loop.call_soon_threadsafe(self._report_look, result)

        return supervisor.keep_thread("camera", partial(self._thread.run, on_look), until=self._inbox.stopped)

    def stop(self) -> None:
        self._inbox.stopped.set()
        self._inbox.news.set()

    def offer(self, frame: Frame) -> None:
        """Gives it its time. It overwrites the last frame, unless it is one of those held back during a rest."""
        frame = replace(frame, time_s=time.monotonic() - frame.late_s, held=False)
        if frame.late_s:
            self._inbox.catch_up(frame)
        else:
            self._inbox.newest_by_type[frame.source.key_frame, frame.source.pict_type] = self._inbox.newest = frame
            self._inbox.news.set()
        self.source_error = ""

    def may_rest(self) -> bool:
        """Whether the source may skip frames for as long as they show no change."""
        return not self._inbox.is_watched and (self.snapshot.is_at_rest or self.config.paused is not None)

    def note_viewer(self) -> None:
        self._inbox.viewed_at_s = time.monotonic()

    def forget_frame(self) -> None:
        self._inbox.newest = None

    def configure(self, config: CameraConfig) -> None:
        if config.paused or (config.trial, config.source) != (self.config.trial, self.config.source):
            self._look = None
        before, self._inbox.config = self._inbox.config, config
        if config != before:
            self._inbox.news.set()

    def dismiss(self, alert_ids: frozenset[uuid.UUID]) -> None:
        self._inbox.dismissed = alert_ids

    def remember(self, learnt: Learnt) -> None:
        """Replaces what the camera has learnt of its room."""
        self._inbox.learnt = learnt
        self._inbox.news.set()

    @property
    def config(self) -> CameraConfig:
        return self._inbox.config

    @property
    def newest(self) -> Frame | None:
        return self._inbox.newest

    @property
    def snapshot(self) -> Snapshot:
        return self._thread.snapshot

    def status(self) -> tuple[Status, Phrase | str]:
        """The status and its cause. It is judged by the age of the last look, so a stuck thread shows as stalled."""
        config, frame = self.config, self.newest
        if config.paused:
            return config.paused, ""
        status = self.snapshot.vitals.status(time.monotonic(), frame.time_s if frame else -math.inf)
        if status is Status.WATCHING and config.trial:
            return Status.TRIAL, ""
        causes = {
            Status.OFFLINE: self.source_error,
            Status.STALLED: self._scheduler.fault,
            Status.SIDEWAYS: phrases.which_way_up(),
        }
        return status, causes.get(status, "")

    def report(self) -> status_reports.Report:
        vitals, (status, detail) = self.snapshot.vitals, self.status()
        look = self._look = self._look if status in coverage.SEEING else None
        return status_reports.Report(
            status,
            detail,
            has_frames=self.newest is not None,
            outline=vitals.outline,
            moved_from=vitals.moved_from,
            unchanged_s=vitals.unchanged_s,
            situation=look.situation if look and not look.orientation.is_in_doubt else Situation(),
            may_be_on_floor=look is not None and _may_be_on_floor(look),
            made_at_s=time.monotonic(),
        )

    async def cut_clip(self, cut: clips.Cut) -> None:
        starts_at_s = time.monotonic() - (timezone.now() - cut.starts_at).total_seconds()
        stills = [still for still in self.snapshot.stills if still.time_s >= starts_at_s]
        if len(stills) > 1:
            with suppress(OSError):
                await in_database(lambda: clips.store(cut, stills), _clip_thread())

    def _report_look(self, result: LookResult) -> None:
        look, config = result.look, result.config
        try:
            # Getting up goes first, or a new fall could join the incident of the one before it.
            for recovery in look.recoveries:
                self._reporter.recovery(self.camera_id, recovery.alert_id, _wall_time(recovery.up_at_s))
        finally:
            self._report_alerts(result)
        # This comes last, so that nothing that goes wrong here can lose an alert.
        self._look, at = look, _wall_time(look.time_s)
        signals.looked.send_robust(CameraWorker, camera_id=self.camera_id, look=look, config=config, at=at)

    def _report_alerts(self, result: LookResult) -> None:
        """Every look repeats the active alerts, so one that a failure kept from the reporter goes with the next."""
        look, version = result.look, self._scheduler.model_version
        active = {alert.id for alert in look.active_alerts}
        self._reported &= active
        for alert in (*look.alerts, *look.active_alerts, *look.checks, *look.possible_falls):
            if alert.id not in self._reported:
                down_at, image, others = _wall_time(alert.down_at_s), result.frame.image, active - {alert.id}
                seen = sightings.Seen(self.camera_id, alert, down_at, image, look.people, version, others, result.trial)
                self._reporter.alert(seen, result.config)
                self._reported.add(alert.id)
