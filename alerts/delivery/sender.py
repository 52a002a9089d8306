"""The one sender. Any role may run it, and several may run at once, since each claims its rows in the database."""

import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from django.db import connections
from django.utils import timezone

from alerts.delivery import attempts, events, outbox
from alerts.models import SenderPulse
from core import database

STALLED_AFTER = timedelta(seconds=12)
Launch = Callable[[Callable[[], None]], None]


def is_running(now: datetime) -> bool:
    """Whether any process that runs a sender has lately said so. Its supervisor answers for the loop itself."""
    return SenderPulse.objects.filter(at__range=(now - STALLED_AFTER, now + STALLED_AFTER)).exists()


def write_pulse(now: datetime) -> None:
    SenderPulse.objects.update_or_create(pk=1, defaults={"at": now})


def on_own_thread(send: Callable[[], None]) -> None:
    """Each send gets a thread, since dead services could fill a shared pool. The lanes limit their number."""

    def run() -> None:
        try:
            send()
        finally:
            connections.close_all()

    threading.Thread(target=run, name="send", daemon=True).start()


class Sender:
    def __init__(self, clock: Callable[[], datetime] = timezone.now, launch: Launch = on_own_thread) -> None:
        self._clock = clock
        self._launch = launch
        self._in_flight: dict[uuid.UUID, str] = {}

    def step(self) -> None:
        """Starts every send that is due, and waits for none."""
        now = self._clock()
        for pk, pool in outbox.claim(now, dict(self._in_flight)).items():
            self._in_flight[pk] = pool
            try:
                self._launch(partial(self._send, pk))
            except RuntimeError:  # No thread could be started. The lease runs out, and it is claimed again.
                del self._in_flight[pk]
                raise
        for event_id in events.claim(now):
            self._launch(partial(self._send_event, event_id))

    def _send_event(self, pk: int) -> None:
        with suppress(*database.OUTAGES):
            events.send(pk, self._clock)
        outbox.has_work.set()

    def _send(self, pk: uuid.UUID) -> None:
        try:
            with suppress(*database.OUTAGES):  # Its lease runs out, and it goes again.
                attempts.send(pk, self._clock)
        finally:
            del self._in_flight[pk]
            outbox.has_work.set()  # Its pool has room for the next.
