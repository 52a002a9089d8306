"""Carries out the presses of the buttons in Home Assistant. Anything else that arrives does nothing."""

import re
from contextlib import suppress
from datetime import datetime

from django.utils.translation import gettext_noop

from alerts import lifecycle
from fallwatch.integrations import discovery
from fallwatch.integrations.models import Broker
from residents import audit, snoozes
from residents.models import Room

_ACTOR = "Home Assistant"


def pattern(broker: Broker) -> re.Pattern[str]:
    return re.compile(rf"{broker.root}/room/([0-9]{{1,9}})/(acknowledge|snooze)")


def obey(broker: Broker, topic: str, payload: bytes, now: datetime) -> None:
    found = pattern(broker).fullmatch(topic)
    room = Room.objects.filter(pk=found[1]).first() if found else None
    if not (found and room and broker.takes_commands and payload == discovery.PRESS.encode()):
        return
    audit.record(None, gettext_noop("Took a command from Home Assistant"), detail=f"{found[2]}; {room.name}")
    if found[2] == "snooze":
        # A longer snooze by a carer stands, and a stuck button cannot keep a room unwatched without a break.
        if not room.is_snoozed(now):
            snoozes.snooze(room, discovery.SNOOZE_MIN, _ACTOR, now)
    elif ringing := [each for each in room.incidents.unclosed().filter(calling=True) if each.needs_attending]:
        with suppress(lifecycle.RefusedError):  # Someone else was first.
            lifecycle.acknowledge(min(ringing, key=lambda each: each.queue_place).pk, lifecycle.Actor(_ACTOR), now)
