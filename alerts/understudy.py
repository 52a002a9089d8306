"""While Redis or the workers are away, web and camera nodes escalate and send alerts themselves."""

import logging
import threading
import time
from contextlib import suppress

from django.db import Error, connections
from django.utils import timezone

from alerts import escalation, outbox, sending

logger = logging.getLogger(__name__)

_EVERY_S = 1.0


def step_in() -> None:
    now = timezone.now()
    if not sending.is_running(now):
        escalation.advance(now)
        outbox.dispatch(now)


def _stand_by() -> None:
    while True:
        time.sleep(_EVERY_S)
        try:
            with suppress(Error):  # Without the database there is nothing to send, and others report it.
                step_in()
        except Exception:
            logger.exception("Alerts could not be sent in the workers’ place")
        finally:
            connections.close_all()


def start() -> None:
    outbox.keep_own_senders()
    threading.Thread(target=_stand_by, name="understudy", daemon=True).start()
