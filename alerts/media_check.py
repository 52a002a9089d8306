"""Whether this node finds the pictures that others stored. A thread asks, so that no page waits for a hung disk."""

import logging
import socket
import threading
import time
from contextlib import suppress

from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import Error, connections

from alerts.models import Incident

logger = logging.getLogger(__name__)

_EVERY_S = 20
_NEWEST = 5
_KEY = "missing-pictures"

warning = ""
"""For administrators, whichever node it is that misses them."""


def check() -> None:
    global warning
    try:
        for name in Incident.objects.exclude(snapshot="").values_list("snapshot", flat=True)[:_NEWEST]:
            default_storage.open(name).close()
    except FileNotFoundError:
        text = (
            f"The computer “{socket.gethostname()}” cannot find the pictures of recent alerts, so it can neither show "
            "nor delete them. Give every node the same FALLWATCH_MEDIA folder or FALLWATCH_S3_BUCKET."
        )
        cache.set(_KEY, text, 3 * _EVERY_S)
    warning = cache.get(_KEY, "")


def _check_for_ever() -> None:
    while True:
        try:
            with suppress(Error, OSError):  # An outage says nothing about what is shared.
                check()
        except Exception:
            logger.exception("The media store could not be checked")
        finally:
            connections.close_all()
        time.sleep(_EVERY_S)


def start() -> None:
    threading.Thread(target=_check_for_ever, name="media-check", daemon=True).start()
