"""Keeps a watcher and a source running for every camera in the database."""

import asyncio
import contextvars
import logging
import uuid
from collections.abc import Coroutine, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from aiortc import RTCSessionDescription
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from cameras import clips, orders, routines, rtc, sightings, supervision
from cameras.background import in_database, spawn
from cameras.ingest.readers import Reader
from cameras.ingest.whip import Publication
from cameras.models import Camera
from cameras.presence import Presence
from cameras.reporting import SpoolingReporter
from cameras.scheduler import Scheduler
from cameras.spool import Spool
from cameras.watcher import Watcher
from residents.models import Site

logger = logging.getLogger(__name__)

T = TypeVar("T")
_TICK_S = 2.0
_CALL_TIMEOUT_S = 30


class NotRunningError(Exception):
    pass


@dataclass
class _Post:
    watcher: Watcher
    task: asyncio.Task[None]
    source: Reader | Publication | None = None

    def replace_source(self, source: Reader | Publication | None) -> None:
        if self.source:
            self.source.stop()
        self.source = source

    def report(self) -> supervision.Report:
        watcher, health = self.watcher, self.watcher.health
        has_frames = watcher.newest is not None
        return supervision.Report(
            *watcher.status(), has_frames, health.outline, health.moved_from, watcher.presence.columns()
        )


@transaction.atomic
def _exchange(reports: Mapping[uuid.UUID, supervision.Report]) -> list[tuple[Camera, orders.Orders]]:
    """Reports in, orders out."""
    site, now = Site.get(), timezone.now()
    cameras = list(Camera.objects.with_context())
    for camera in cameras:
        if report := reports.get(camera.pk):
            supervision.record(camera, report, now)
    supervision.review(site, now)
    routines.check(cameras, site, now)
    return [(camera, orders.for_camera(camera, site, now)) for camera in cameras]


class Node:
    def __init__(self) -> None:
        self.scheduler = Scheduler()
        self.reporter = SpoolingReporter(Spool(settings.HOME / "spool"))
        self._loop: asyncio.AbstractEventLoop | None = None
        self._posts: dict[uuid.UUID, _Post] = {}
        self._cuts: list[clips.Cut] = []
        self._ticking = asyncio.Lock()

    async def run(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.reporter.replay()
        while True:
            try:
                if self.scheduler.fault:
                    spawn(asyncio.to_thread(self.scheduler.load))
                await self.tick()
            except Exception:
                logger.exception("The cameras could not be supervised")
            await asyncio.sleep(_TICK_S)

    def call(self, work: Coroutine[Any, Any, T]) -> T:
        """From a view's thread. The work gets a clean context, since it may outlive the request."""
        if self._loop is None:
            work.close()
            raise NotRunningError
        return contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, self._loop).result(_CALL_TIMEOUT_S)

    def refresh(self) -> None:
        """From a view that has changed a camera, so that the next page already shows the effect."""
        if self._loop:
            self.call(self.tick())

    def watcher(self, camera_id: uuid.UUID) -> Watcher:
        if post := self._posts.get(camera_id):
            return post.watcher
        raise NotRunningError

    async def tick(self) -> None:
        async with self._ticking:
            reports = {camera_id: post.report() for camera_id, post in self._posts.items()}
            wanted = await in_database(lambda: _exchange(reports))
            for camera_id in self._posts.keys() - {camera.pk for camera, _ in wanted}:
                post = self._posts.pop(camera_id)
                post.replace_source(None)
                post.task.cancel()
            for camera, current in wanted:
                self._direct(camera, current)
            begun, self._cuts = self._cuts, await in_database(lambda: clips.due(timezone.now()))
            for cut in self._cuts:
                if cut not in begun and cut.camera_id in self._posts:
                    spawn(self.watcher(cut.camera_id).cut_clip(cut))
            if alert_ids := [pk for post in self._posts.values() for pk in post.watcher.alert_ids]:
                dismissed = await in_database(lambda: sightings.dismissed(alert_ids))
                for post in self._posts.values():
                    post.watcher.dismissed = dismissed

    def _direct(self, camera: Camera, current: orders.Orders) -> None:
        post = self._posts.get(camera.pk)
        is_new_source = post is None or post.watcher.orders.source != current.source
        if post is None:
            presence = Presence(**{name: getattr(camera, name) for name in Presence().columns()})
            watcher = Watcher(camera.pk, current, presence, self.scheduler, self.reporter)
            post = self._posts[camera.pk] = _Post(watcher, spawn(watcher.run()))
        post.watcher.direct(current)
        if is_new_source:
            post.watcher.newest = None
            reader = None if isinstance(current.source, str) else Reader(current.source, post.watcher)
            post.replace_source(reader)
            if reader:
                reader.start()

    async def publish(self, camera: Camera, offer: RTCSessionDescription, ice: rtc.Ice) -> tuple[uuid.UUID, str]:
        """The newest publisher takes over, as a phone does when it reconnects."""
        post = self._posts.get(camera.pk)
        if post is None or post.watcher.orders.source != camera.token_digest:
            await self.tick()
        watcher = self.watcher(camera.pk)
        publication = Publication(watcher, ice)
        answer = await publication.answer(offer)
        if watcher.orders.source != camera.token_digest or camera.pk not in self._posts:
            publication.stop()
            raise rtc.OfferError("The camera’s token has been withdrawn.")
        self._posts[camera.pk].replace_source(publication)
        return publication.id, answer

    async def unpublish(self, camera_id: uuid.UUID, publication_id: uuid.UUID) -> None:
        post = self._posts.get(camera_id)
        if post and isinstance(post.source, Publication) and post.source.id == publication_id:
            post.replace_source(None)


node = Node()
