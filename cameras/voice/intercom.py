"""What staff say to a room, held in memory until its device fetches it."""

import base64
import threading
import uuid

from django.core.cache import cache

_KEEP_S = 20
_ASKS_WITHIN_S = 6
_lock = threading.Lock()


def _leave(camera_id: uuid.UUID, message: dict[str, str]) -> None:
    with _lock:
        cache.set(f"intercom-{camera_id}", [*cache.get(f"intercom-{camera_id}", [])[-4:], message], _KEEP_S)


def say(camera_id: uuid.UUID, text: str) -> None:
    _leave(camera_id, {"text": text})


def play(camera_id: uuid.UUID, wav: bytes) -> None:
    _leave(camera_id, {"wav": base64.b64encode(wav).decode()})


def is_listening(camera_id: uuid.UUID) -> bool:
    return bool(cache.get(f"intercom-open-{camera_id}"))


def collect(camera_id: uuid.UUID) -> list[dict[str, str]]:
    cache.set(f"intercom-open-{camera_id}", True, _ASKS_WITHIN_S)
    with _lock:
        messages: list[dict[str, str]] = cache.get(f"intercom-{camera_id}", [])
        cache.delete(f"intercom-{camera_id}")
    return messages
