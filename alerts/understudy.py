"""While Redis or the workers are away, web and camera nodes escalate and send alerts themselves."""

from contextlib import suppress

from django.db import Error
from django.utils import timezone

from alerts import escalation, outbox, repeating, sending

_EVERY_S = 1.0


def step_in() -> None:
    now = timezone.now()
    if not sending.is_running(now):
        escalation.advance(now)
        outbox.dispatch(now)


def _stand_by() -> None:
    with suppress(Error):  # Without the database there is nothing to send, and others report it.
        step_in()


def start() -> None:
    outbox.keep_own_senders()
    failure = "Alerts could not be sent in the workers’ place"
    repeating.start("understudy", _stand_by, _EVERY_S, failure, first_after_s=_EVERY_S)
