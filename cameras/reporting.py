"""Carries what watchers see to the database, however long that is away. Events have UUIDs, so repeats do no harm."""

import asyncio
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Protocol

import numpy as np
from django.db import InterfaceError, OperationalError, transaction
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

    def recovery(self, camera_id: uuid.UUID, alert_id: uuid.UUID, up_at: datetime) -> None: ...


@dataclass(frozen=True)
class GotUp:
    camera_id: uuid.UUID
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


def _store_after(earlier: Sequence[Event], event: Event) -> None:
    """Out of order, two falls could become one. But an event that can never be stored must hold up no other."""
    for each in earlier:
        try:
            store(each)
        except (OperationalError, InterfaceError):
            raise
        except Exception:  # Its own task reports that, and tries again.
            continue
    store(event)


class SpoolingReporter:
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._unstored: dict[int, Event] = {}

    @property
    def waiting(self) -> int:
        return len(self._unstored)

    def alert(self, seen: sightings.Seen, orders: Orders) -> None:
        at_ns = time.time_ns()  # Now, since getting up must be replayed after it, whichever is written first.
        self._send(seen, spawn(asyncio.to_thread(lambda: self._spool.put(_made_private(seen, orders), at_ns))))

    def recovery(self, camera_id: uuid.UUID, alert_id: uuid.UUID, up_at: datetime) -> None:
        event = GotUp(camera_id, alert_id, up_at)
        self._send(event, spawn(asyncio.to_thread(self._spool.put, event, time.time_ns())))

    def replay(self) -> None:
        """What the last run left."""
        for path, event in self._spool.left_over():
            assert isinstance(event, Event)
            self._send(event, spawn(asyncio.sleep(0, path)))

    def _send(self, event: Event, spooled: asyncio.Future[Path | None]) -> None:
        """No event waits for another camera's, nor for the disk."""
        earlier = [each for each in self._unstored.values() if each.camera_id == event.camera_id]

        def attempt() -> None:
            _store_after([each for each in earlier if id(each) in self._unstored], event)

        async def send() -> None:
            await until_stored(attempt)
            del self._unstored[id(event)]
            if path := await spooled:
                path.unlink(missing_ok=True)

        self._unstored[id(event)] = event
        spawn(send())
