"""Whether Redis answers. A thread of its own asks, so that no page waits for a Redis that hangs."""

import threading
import time

from django.conf import settings
from redis import Redis, RedisError

from fallwatch.services import REDIS_TIMEOUTS

redis_is_away = threading.Event()


def _ask_for_ever() -> None:
    client = Redis.from_url(settings.REDIS_URL, **REDIS_TIMEOUTS)
    while True:
        try:
            client.ping()
        except RedisError:
            redis_is_away.set()
        else:
            redis_is_away.clear()
        time.sleep(1)


def start() -> None:
    if settings.REDIS_URL:
        threading.Thread(target=_ask_for_ever, name="redis-ping", daemon=True).start()
