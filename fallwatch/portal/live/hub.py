"""Keeps all of this process's open pages up to date, in rounds that read the database once for all of them."""

import asyncio
import logging
import math
import time
import uuid
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache, partial
from typing import Any

from channels.layers import get_channel_layer
from django.contrib.sessions.models import Session
from django.db import Error
from django.utils import timezone, translation
from redis import RedisError

from core import change_notice, database, supervisor
from core.background import in_database
from core.translation import ENGLISH
from fallwatch.portal.live import regions, viewers

logger = logging.getLogger(__name__)

SIGNED_OUT, ACCESS_CHANGED, FAILED = 4401, 4403, 4500
_BEAT_S = 2.0
_MIN_GAP_S = 0.05
_MAX_GAP_S = 0.25
_SLOW_PARTS_LAST = timedelta(seconds=10)
_REJOIN_S = 20
Outcome = dict[str, Any] | int
"""A message, or the code to close with."""


@dataclass(eq=False)
class Screen:
    """One open page."""

    viewer: viewers.Viewer
    """As they were when the page was last updated."""
    key: str
    """A user's session key, or the digest of a wall display's token."""
    page: str
    tell: Callable[[Outcome], Awaitable[None]]
    language: str = ENGLISH
    """That of the page, whose parts must match it."""
    shown: regions.Regions = field(default_factory=dict)

    def lacks(self, current: regions.Regions) -> bool:
        """False for a page that has just opened, which is sent everything in one message."""
        return bool(self.shown) and any(self.shown.get(name) != region for name, region in current.items())

    def message(self, current: regions.Regions, *, stale: bool = False) -> dict[str, Any]:
        """Holds only what differs from what the page has."""
        whole, children = dict[str, str](), dict[str, str]()
        for name, region in current.items():
            before = self.shown.get(name)
            if isinstance(region, dict) and isinstance(before, dict) and list(region) == list(before):
                children |= {key: html for key, html in region.items() if html != before[key]}
            elif region != before:
                whole[name] = regions.whole(region)
        self.shown = self.shown | current
        return {"regions": whole, "children": children, "stale": stale}

    def message_without_database(self, trouble: database.Trouble) -> dict[str, Any]:
        with translation.override(self.language):
            return self.message({"banners": regions.without_database(self.viewer, trouble)}, stale=True)


Outcomes = dict[Screen, Outcome]


class Round:
    """One reading of the home for a group of pages. Sessions and rights are read afresh in every round."""

    def __init__(self, screens: Sequence[Screen], slow: regions.SlowParts | None) -> None:
        now = timezone.now()
        # A board that has just opened has read the slow parts itself, and must not be set back.
        has_new_board = any(screen.page in regions.BOARDS and not screen.shown for screen in screens)
        is_fresh = slow and abs(now - slow.read_at) < _SLOW_PARTS_LAST and not has_new_board
        self._screens, self.reading = screens, regions.Reading(now, slow=slow if is_fresh else None)
        user_ids = {screen.key: screen.viewer.user.pk for screen in screens if screen.viewer.user}
        people = viewers.load(set(user_ids.values()))
        sessions = Session.objects.filter(pk__in=user_ids, expire_date__gt=now).values_list("pk", flat=True)
        self._viewers = {key: people.get(user_ids[key]) for key in sessions}
        self._viewers |= viewers.load_displays({screen.key for screen in screens if not screen.viewer.user})

    def _read(self, screen: Screen, part: Callable[[viewers.Viewer, str], regions.Regions]) -> regions.Regions | int:
        viewer, before = self._viewers.get(screen.key), screen.viewer
        if viewer is None or (viewer.user and before.user and viewer.user.password != before.user.password):
            return SIGNED_OUT
        # A wall display shows nothing outside its regions, so it needs no reload, which could switch off its sound.
        if viewer.user and viewer.rights != before.rights:
            return ACCESS_CHANGED
        screen.viewer = viewer
        try:
            with translation.override(screen.language):
                return part(viewer, screen.page)
        except Error:
            raise
        except Exception:  # One broken page must not silence the others.
            logger.exception("A board could not be updated")
            return FAILED

    def alarms(self) -> Outcomes:
        """For the pages whose alerts have changed. These go first, since the rooms take far longer to read."""
        current = {screen: self._read(screen, self.reading.alarms) for screen in self._screens}
        return {s: s.message(c) for s, c in current.items() if not isinstance(c, int) and s.lacks(c)}

    def the_rest(self) -> Outcomes:
        current = {screen: self._read(screen, self.reading.regions) for screen in self._screens}
        return {screen: c if isinstance(c, int) else screen.message(c) for screen, c in current.items()}


class Lane:
    """A group of pages that are updated together, on one database thread."""

    def __init__(self) -> None:
        self.screens: set[Screen] = set()
        self.changed = asyncio.Event()
        self._slow: regions.SlowParts | None = None

    async def _tell(self, outcomes: Outcomes) -> None:
        for screen, outcome in outcomes.items():
            if screen in self.screens:
                await screen.tell(outcome)

    async def _round(self, thread: ThreadPoolExecutor) -> None:
        screens = list(self.screens)
        outcomes: Outcomes
        try:
            this = await in_database(lambda: Round(screens, self._slow), thread)
            await self._tell(await in_database(this.alarms, thread))
            outcomes = await in_database(this.the_rest, thread)
            self._slow = this.reading.slow
        except Error as error:
            trouble = database.trouble_behind(error) or database.Trouble.AWAY
            outcomes = {screen: screen.message_without_database(trouble) for screen in screens}
        except Exception:
            logger.exception("The boards could not be updated")
            outcomes = dict.fromkeys(screens, FAILED)
        await self._tell(outcomes)

    async def run(self, thread: ThreadPoolExecutor) -> None:
        """A message goes at every beat, changed or not, so that a page can tell silence from calm."""
        while True:
            self.changed.clear()
            started_s = time.monotonic()
            if self.screens:
                await self._round(thread)
            # Under constant change, pages being loaded still get their share of the processor.
            await asyncio.sleep(min(max(time.monotonic() - started_s, _MIN_GAP_S), _MAX_GAP_S))
            with suppress(TimeoutError):
                # Not `wait_for`: in Python 3.11 it loses a cancellation that comes together with the result.
                async with asyncio.timeout(started_s + _BEAT_S - time.monotonic()):
                    await self.changed.wait()


class Hub:
    """Each family page is rendered for one person, so those have a lane of their own and delay no board."""

    def __init__(self) -> None:
        self._channel = f"hub.{uuid.uuid4().hex}"
        self._threads = [ThreadPoolExecutor(1, name) for name in ("boards", "family-pages")]
        self._lanes: list[Lane] = []
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def screen_count(self) -> int:
        return sum(len(lane.screens) for lane in self._lanes)

    def add(self, screen: Screen) -> None:
        if not self._tasks:
            self._lanes = [Lane(), Lane()]
            self._tasks = [supervisor.keep_task("boards", self._listen)]
            for each, thread in zip(self._lanes, self._threads, strict=True):
                self._tasks.append(supervisor.keep_task("boards", partial(each.run, thread)))
        lane = self._lanes[screen.page == "family"]
        lane.screens.add(screen)
        lane.changed.set()

    def remove(self, screen: Screen) -> None:
        for lane in self._lanes:
            lane.screens.discard(screen)
        while self._tasks and not self.screen_count:
            self._tasks.pop().cancel()

    async def _listen(self) -> None:
        """Without Redis, the beat alone carries the news."""
        layer, joined_s = get_channel_layer(), -math.inf
        while True:
            # The Redis client can swallow a cancellation, or turn it into an error of its own.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError
            try:
                # Again and again: a membership expires, or is lost when Redis restarts.
                if time.monotonic() - joined_s > _REJOIN_S:
                    await layer.group_add(change_notice.GROUP, self._channel)
                    joined_s = time.monotonic()
                async with asyncio.timeout(_REJOIN_S):
                    await layer.receive(self._channel)
            except TimeoutError:
                continue
            except RedisError:
                joined_s = -math.inf
                await asyncio.sleep(1)
            for lane in self._lanes:
                lane.changed.set()


@cache
def get_hub() -> Hub:
    return Hub()
