"""Keeps Home Assistant up to date. It has a thread of its own, so that no broker can delay an alert."""

import math
import time
import uuid
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from core import change_notice, database
from core.phrases import Phrase
from fallwatch.integrations import commands, discovery, rooms
from fallwatch.integrations.connection import BrokerError, Connection
from fallwatch.integrations.models import Broker
from residents import languages
from residents.models import Site

_LEASE, _RENEWED_BEFORE = timedelta(seconds=15), timedelta(seconds=10)
_EVERY_S, _RETRY_S = 1.0, 3.0


def warning() -> str:
    """For administrators."""
    is_failing = Broker.objects.exclude(host="").exclude(error="").exists()
    return _("Home Assistant is not being told of falls. Settings > Channels says why.") if is_failing else ""


class Bridge:
    """Every process has one, and the one that holds the lease connects."""

    def __init__(self) -> None:
        self._name = uuid.uuid4().hex
        self._connection: Connection | None = None
        self._retry_at_s = -math.inf

    def step(self) -> None:
        """Takes about a second."""
        try:
            self._update(timezone.now())
            if self._connection:
                self._connection.pump(_EVERY_S)
                return
        except BrokerError as error:
            self._close()
            self._retry_at_s = time.monotonic() + _RETRY_S
            self._record(error.reason)
        except BaseException:
            # Nothing is known of the rooms now, and the last will says so.
            self._close()
            raise
        time.sleep(_EVERY_S)

    def _close(self, *, erase: bool = False) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close(erase=erase)

    def _holds(self, broker: Broker, now: datetime) -> bool:
        is_own, left = broker.holder == self._name, (broker.held_until or now) - now
        if timedelta() < left <= _LEASE and (left > _RENEWED_BEFORE or not is_own):
            return is_own
        free = Q(holder=self._name) | Q(held_until=None) | ~Q(held_until__range=(now, now + _LEASE))
        return bool(Broker.objects.filter(free).update(holder=self._name, held_until=now + _LEASE))

    def _update(self, now: datetime) -> None:
        broker = Broker.get()
        if self._connection and self._connection.broker.connection != broker.connection:
            self._close(erase=True)
        # Falls are then called from memory, and the rows do not show them.
        if not broker.host or database.trouble() or not self._holds(broker, now):
            self._close()
            return
        if self._connection:
            if broker.error or not broker.worked_at:
                self._record("")
        elif time.monotonic() >= self._retry_at_s:
            self._connection = Connection(broker)
            self._connection.open()
        else:
            return
        while self._connection.commands:
            commands.obey(broker, *self._connection.commands.popleft(), timezone.now())
        with translation.override(languages.of_messages(None, Site.get())):
            self._connection.show(discovery.messages(rooms.read(timezone.now(), with_risk=broker.shares_risk), broker))

    def _record(self, error: Phrase | str) -> None:
        if Broker.get().error != error or not error:
            Broker.objects.update(error=error, **{} if error else {"worked_at": timezone.now()})
            change_notice.announce()
