"""The socket behind every signed-in page and wall display. It only sends."""

import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.db import Error

from core.background import in_database
from fallwatch.portal.live import viewers
from fallwatch.portal.live.hub import SIGNED_OUT, Outcome, Screen, get_hub
from fallwatch.portal.live.viewers import Viewer
from fallwatch.portal.wall import sign_ins
from fallwatch.server import addresses
from residents import languages
from residents.accounts.access import is_own_origin, signed_in_user


def _user(cookies: Mapping[str, str]) -> tuple[str, Viewer | None]:
    session_key = cookies.get(settings.SESSION_COOKIE_NAME)
    user = signed_in_user(session_key)
    return session_key or "", viewers.load([user.pk]).get(user.pk) if user else None


def _display(cookies: Mapping[str, str]) -> tuple[str, Viewer | None]:
    display = sign_ins.display_with(sign_ins.token_in(cookies))
    return (display.token_digest, viewers.of_display(display)) if display else ("", None)


class _Socket(AsyncJsonWebsocketConsumer):  # type: ignore[misc]
    # The hub listens to the channel layer for all sockets, which therefore stay open while Redis is away.
    channel_layer_alias = None


class RefuseConsumer(_Socket):
    async def connect(self) -> None:
        await self.close()


class LiveConsumer(_Socket):
    _screen: Screen | None = None

    async def __call__(self, *args: Any) -> None:
        try:
            await super().__call__(*args)
        finally:
            self._leave()

    async def connect(self) -> None:
        headers = {name.decode(): value.decode("latin-1") for name, value in self.scope["headers"]}
        origin, cookies = headers.get("origin", ""), self.scope["cookies"]
        query = dict(parse_qsl(self.scope["query_string"].decode()))
        page, language = query.get("page", ""), languages.offered(query.get("language", ""))
        if not (is_own_origin(origin, headers.get("host", "")) or addresses.is_public(origin)):
            await self.close()
            return
        try:
            key, viewer = await in_database(lambda: _display(cookies) if page == "wall" else _user(cookies))
        except Error:
            await self.close()
            return
        if viewer:
            await self.accept()
            self._screen = Screen(viewer, key, page, self._tell, language or settings.LANGUAGE_CODE)
            get_hub().add(self._screen)
        elif page == "wall":
            # A browser hears the code only if it was let in. One revoked while it was cut off must still go blank.
            await self.accept()
            await self.close(SIGNED_OUT)
        else:
            await self.close()

    async def receive(self, *_: Any, **__: Any) -> None:
        """Whatever a browser sends is ignored."""

    def _leave(self) -> None:
        if self._screen:
            get_hub().remove(self._screen)

    async def _tell(self, outcome: Outcome) -> None:
        try:
            if isinstance(outcome, int):
                await self.close(outcome)
                self._leave()
            else:
                await self.send_json({"now": round(time.time() * 1000), **outcome})
        except Exception:  # The socket closed in this instant. The round must go on to the others.
            self._leave()
