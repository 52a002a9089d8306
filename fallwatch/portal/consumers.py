"""The socket behind every signed-in page. It only sends."""

import asyncio
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs

from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.utils import timezone

from cameras.background import in_database
from fallwatch.portal import regions
from residents import live
from residents.access import is_own_origin, signed_in_user

logger = logging.getLogger(__name__)

SIGNED_OUT, ACCESS_CHANGED = 4401, 4403
_BEAT_S = 2.0
_MIN_GAP_S = 0.1
# Rendering holds the interpreter's lock, so more threads would only make every board wait for the last.
_rendering_threads = ThreadPoolExecutor(2, "boards")


class RefuseConsumer(AsyncJsonWebsocketConsumer):  # type: ignore[misc]
    async def connect(self) -> None:
        await self.close()


class LiveConsumer(AsyncJsonWebsocketConsumer):  # type: ignore[misc]
    _pusher: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        headers = {name.decode(): value.decode("latin-1") for name, value in self.scope["headers"]}
        self._session_key = self.scope["cookies"].get(settings.SESSION_COOKIE_NAME)
        self._page = parse_qs(self.scope["query_string"].decode()).get("page", [""])[0]
        self._changed = asyncio.Event()
        from_our_page = is_own_origin(headers.get("origin", ""), headers.get("host", ""))
        if not from_our_page or await in_database(lambda: signed_in_user(self._session_key)) is None:
            await self.close()
            return
        await self.accept()
        self._pusher = asyncio.create_task(self._push())

    async def disconnect(self, code: int) -> None:
        if self._pusher:
            self._pusher.cancel()
            await self.channel_layer.group_discard(live.GROUP, self.channel_name)

    async def receive(self, *_: Any, **__: Any) -> None:
        """Whatever a browser sends is ignored."""

    async def changed(self, _: dict[str, Any]) -> None:
        self._changed.set()

    def _read(self) -> tuple[object, dict[str, str]] | None:
        """The user's access and their regions, read afresh each time. None once they are signed out."""
        if (user := signed_in_user(self._session_key)) is None:
            return None
        access = user.role, set(user.wings.values_list("pk")), set(user.family.values_list("pk"))
        return access, regions.render(user, self._page, timezone.now())

    async def _push(self) -> None:
        try:
            await self.close(await self._push_while_allowed())
        except Exception:
            logger.exception("A board could not be updated")
            await self.close(4500)

    async def _push_while_allowed(self) -> int:
        """A message goes at every beat, changed or not, so that the page can tell silence from calm."""
        first_access, sent = None, dict[str, str]()
        while True:
            self._changed.clear()
            # Joined again each time, since a membership expires and a board stays open for weeks.
            await self.channel_layer.group_add(live.GROUP, self.channel_name)
            if (state := await in_database(self._read, _rendering_threads)) is None:
                return SIGNED_OUT
            access, rendered = state
            if access != (first_access := first_access or access):
                return ACCESS_CHANGED
            fresh = {name: html for name, html in rendered.items() if sent.get(name) != html}
            await self.send_json({"now": round(time.time() * 1000), "regions": fresh})
            sent = rendered
            await asyncio.sleep(_MIN_GAP_S)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), _BEAT_S)
