"""Tells open sockets that something changed. Each then works out for itself what its user may see."""

import asyncio

from channels.layers import get_channel_layer
from django.db import transaction

GROUP = "live"
_loops: list[asyncio.AbstractEventLoop] = []


def attach(loop: asyncio.AbstractEventLoop) -> None:
    """The in-memory channel layer may be touched only from the loop that serves the sockets."""
    _loops[:] = [loop]


def announce() -> None:
    transaction.on_commit(_send, robust=True)


def _send() -> None:
    for loop in _loops:
        if loop.is_running():
            asyncio.run_coroutine_threadsafe(get_channel_layer().group_send(GROUP, {"type": "changed"}), loop)
