"""Carries what watchers see to the database, however long that is away. Events have UUIDs, so repeats do no harm."""

import asyncio
import time
import uuid
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Protocol

import numpy as np
from django.db import transaction
from django.utils import timezone

from cameras import sightings
from cameras.background import spawn, until_stored
from cameras.models import Camera
from cameras.orders import Orders
from cameras.spool import Spool
from residents import locks


class Reporter(Protocol):
    """All that a watcher needs of the outside. Both are called on the event loop, and return at once."""

    def alert(self, seen: sightings.Seen, orders: Orders) -> None: ...

    def recovery(self, alert_id: uuid.UUID, up_at: datetime) -> None: ...


@dataclass(frozen=True)
class GotUp:
    alert_id: uuid.UUID
    up_at: datetime


Event = sightings.Seen | GotUp


def _made_private(seen: sightings.Seen, orders: Orders) -> sightings.Seen:
    image = orders.privacy.render(seen.image, seen.people) if orders.permits.stills else np.zeros_like(seen.image)
    return replace(seen, image=image)


@transaction.atomic
def store(event: Event) -> None:
    if isinstance(event, GotUp):
        sightings.report_recovery(event.alert_id, event.up_at)
        return
    # Two cameras in one room may report the same fall in the same instant, from different nodes.
    locks.hold(f"room {Camera.objects.filter(pk=event.camera_id).values_list('room', flat=True).first()}")
    sightings.report(event, timezone.now())


class SpoolingReporter:
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._latest: dict[uuid.UUID, asyncio.Task[None]] = {}
        self.waiting = 0

    def alert(self, seen: sightings.Seen, orders: Orders) -> None:
        at_ns = time.time_ns()  # Now, since getting up must be replayed after it, whichever is written first.
        self._send(seen, spawn(asyncio.to_thread(lambda: self._spool.put(_made_private(seen, orders), at_ns))))

    def recovery(self, alert_id: uuid.UUID, up_at: datetime) -> None:
        event = GotUp(alert_id, up_at)
        self._send(event, spawn(asyncio.to_thread(self._spool.put, event, time.time_ns())))

    def replay(self) -> None:
        """What the last run left."""
        for path, event in self._spool.left_over():
            assert isinstance(event, Event)
            self._send(event, spawn(asyncio.sleep(0, path)))

    def _send(self, event: Event, spooled: asyncio.Future[Path | None]) -> None:
        """Getting up waits for its own alert. No event waits for any other, nor for the disk."""
        alert_id = event.alert_id if isinstance(event, GotUp) else event.alert.id
        earlier = self._latest.get(alert_id)

        async def send() -> None:
            if earlier:
                await asyncio.wait([earlier])
            await until_stored(lambda: store(event))
            self.waiting -= 1
            if self._latest[alert_id] is asyncio.current_task():
                del self._latest[alert_id]
            if path := await spooled:
                path.unlink(missing_ok=True)

        self.waiting += 1
        self._latest[alert_id] = spawn(send())
