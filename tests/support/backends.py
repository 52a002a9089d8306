"""What the suite runs on: SQLite, or with FALLWATCH_TEST_POSTGRESQL=1, a PostgreSQL and a Redis of its own."""

import atexit
import os
from functools import cache

from tests.support.services import PostgreSQL, Redis

ON_POSTGRESQL = os.environ.get("FALLWATCH_TEST_POSTGRESQL") == "1"
ON_SQLITE = {"DATABASE_URL": "", "REDIS_URL": ""}
"""For a server in a test that is about SQLite itself."""


@cache
def running(kind):
    service = kind()
    atexit.register(service.stop)
    return service.start()


def new_shared():
    """The variables that lead to an empty database and an empty Redis."""
    return {"DATABASE_URL": running(PostgreSQL).new_url(), "REDIS_URL": running(Redis).new_url()}


def new():
    return new_shared() if ON_POSTGRESQL else ON_SQLITE
