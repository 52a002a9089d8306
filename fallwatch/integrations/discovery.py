"""The retained MQTT messages that make the rooms appear in Home Assistant. docs/home-assistant.md lists them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from fallwatch.integrations.models import Broker
from fallwatch.integrations.rooms import Report
from residents import snoozes
from risk.inference.bands import Band
from vision.room.states import State

ONLINE, OFFLINE, PRESS = "online", "offline", "PRESS"
SNOOZE_MIN = snoozes.MINUTES[0]
_UNAVAILABLE = "unavailable"

Messages = dict[str, str]
"""Each topic's payload."""


@dataclass(frozen=True)
class _Entity:
    component: str
    key: str
    name: str
    value: str | None
    """None while it is not known, which Home Assistant shows as unavailable."""
    options: dict[str, object] = field(default_factory=dict)


def status_topic(broker: Broker) -> str:
    return f"{broker.root}/status"


def own_topics(broker: Broker) -> list[str]:
    return [f"{broker.root}/#", f"{broker.discovery_prefix}/+/fallwatch_{broker.identity}/+/config"]


def _switch(is_on: bool) -> str:
    return "ON" if is_on else "OFF"


def _entities(report: Report, broker: Broker) -> Iterator[_Entity]:
    # A fall may knock the camera out, and it stays a fall.
    fall = _switch(report.has_fall) if report.has_fall or report.is_covered else None
    yield _Entity("binary_sensor", "fall", _("Fall"), fall, {"device_class": "safety"})
    yield _Entity("binary_sensor", "covered", _("Covered"), _switch(report.is_covered), {"icon": "mdi:cctv"})
    if broker.shares_states and report.is_shared:
        state = None if report.state is State.UNKNOWN else report.state
        states = [each.value for each in State if each is not State.UNKNOWN]
        in_bed = state and _switch(state in (State.IN_BED, State.SITTING_UP))
        yield _Entity("sensor", "state", _("State"), state, {"device_class": "enum", "options": states})
        yield _Entity("binary_sensor", "in_bed", _("In bed"), in_bed, {"icon": "mdi:bed"})
    if broker.shares_risk and report.is_shared:
        band, bands = None if report.band is None else report.band.name.lower(), [each.name.lower() for each in Band]
        yield _Entity("sensor", "risk", _("Fall risk"), band, {"device_class": "enum", "options": bands})
    if broker.takes_commands:
        yield _Entity("button", "acknowledge", _("I’m going"), None)
        yield _Entity("button", "snooze", _("Snooze for %(minutes)d min") % {"minutes": SNOOZE_MIN}, None)


def _messages_of(report: Report, broker: Broker) -> Iterator[tuple[str, str]]:
    room, node = report.room, f"fallwatch_{broker.identity}"
    names = ", ".join(report.names) if broker.shares_names else ""
    title = f"{room.title} ({names})" if names else room.title
    device = {"identifiers": [f"{node}_{room.pk}"], "name": title, "manufacturer": "Fallwatch"}
    for entity in _entities(report, broker):
        topic, availability = f"{broker.root}/room/{room.pk}/{entity.key}", [{"topic": status_topic(broker)}]
        config = entity.options | {"name": entity.name, "unique_id": f"{node}_{room.pk}_{entity.key}", "device": device}
        if entity.component == "button":
            config |= {"command_topic": topic, "payload_press": PRESS}
        else:
            # One topic carries both, so that no old value shows in the moment between two messages.
            unknown = f"(value|default('{_UNAVAILABLE}',true))=='{_UNAVAILABLE}'"
            availability += [{"topic": topic, "value_template": f"{{{{'{OFFLINE}' if {unknown} else '{ONLINE}'}}}}"}]
            config |= {"state_topic": topic, "value_template": f"{{{{None if {unknown} else value}}}}"}
            yield topic, entity.value or _UNAVAILABLE
        config |= {"availability": availability, "availability_mode": "all"}
        yield f"{broker.discovery_prefix}/{entity.component}/{node}/{room.pk}_{entity.key}/config", json.dumps(config)


def messages(reports: Sequence[Report], broker: Broker) -> Messages:
    """The status comes last, so that nothing is available before its value is current."""
    found = {topic: payload for report in reports for topic, payload in _messages_of(report, broker)}
    return found | {status_topic(broker): ONLINE}
