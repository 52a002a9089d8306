import socket
from contextlib import closing
from datetime import timedelta

import pytest
from django.utils import timezone

from alerts.models import Incident
from fallwatch.integrations import bridge, connection
from fallwatch.integrations.bridge import Bridge
from fallwatch.integrations.models import Broker
from residents.models import Room
from tests.support.alerting import fall
from tests.support.broker import Listener, Mosquitto
from tests.support.home import change, resident
from tests.support.needs import wait_for
from tests.support.states import see


class Link:
    def __init__(self, port):
        self.broker, self.bridge = Broker.objects.create(pk=1, host="127.0.0.1", port=port), Bridge()

    def until(self, condition):
        wait_for(lambda: self.bridge.step() or condition())

    def steps(self, count=4):
        for _ in range(count):
            self.bridge.step()


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(bridge, "_EVERY_S", 0.03)
    monkeypatch.setattr(bridge, "_RETRY_S", 0)


@pytest.fixture
def link(home):
    with Mosquitto() as broker, closing(Listener(broker.port)) as listener:
        made = Link(broker.port)
        made.ha, made.mosquitto = listener, broker
        yield made
        made.bridge._close()


def test_what_is_personal_needs_the_setting_and_everyones_consent_and_is_erased_without_them(home, link):
    ha, in_bed = link.ha, f"{home.room.pk}_in_bed"
    change(link.broker, shares_states=True, shares_names=True, shares_risk=True)
    link.until(lambda: ha.entities)
    link.steps()
    assert len(ha.entities) == 2
    assert "Alder" not in str(ha.latest)

    change(home.resident, consent_sharing=True)
    link.until(lambda: [see(home.camera, "in_bed", timezone.now()), ha.value(in_bed)][1] == "ON")
    assert ha.entities[in_bed]["device"]["name"] == "Room 1 (Sample Alder)"
    assert (ha.value(f"{home.room.pk}_state"), ha.value(f"{home.room.pk}_risk")) == ("in_bed", "unavailable")
    change(home.room, snoozed_until=timezone.now() + timedelta(minutes=5))
    link.until(lambda: (ha.value(in_bed), ha.value(f"{home.room.pk}_fall")) == ("unavailable", "unavailable"))

    # The withdrawal is found by a process that did not publish any of it.
    resident("Sample Cedar", home.room)
    link.bridge._close()
    link.bridge = Bridge()
    Broker.objects.update(held_until=None)
    link.until(lambda: len(ha.entities) == 2 and "Alder" not in str(ha.latest) and "in_bed" not in ha.latest.values())

    change(link.broker, host="")
    link.until(lambda: not any(ha.latest.values()))


def test_only_a_fresh_well_formed_command_does_anything_and_only_once_allowed(home, link):
    ha, incident, topic = link.ha, fall(home.room, timezone.now()), f"{link.broker.root}/room/{home.room.pk}"
    ha.send(f"{topic}/snooze", "PRESS", retain=True)
    link.until(lambda: ha.entities)
    ha.send(f"{topic}/acknowledge", "PRESS")
    link.steps()
    change(link.broker, takes_commands=True)
    link.until(lambda: len(ha.entities) == 4)
    for name in ("acknowledge", "snooze"):
        ha.send(f"{topic}/{name}", "PRESS", retain=True)
        for payload in ("", "press", b"\xff\0", '{"minutes": 600}', "PRESS" * 100_000):
            ha.send(f"{topic}/{name}", payload)
    for other in (f"{topic}/close", f"{link.broker.root}/room/99999999999999999999/snooze", f"{topic}0/snooze"):
        ha.send(other, "PRESS")
    link.steps(20)
    assert Incident.objects.get(pk=incident.pk).calling
    assert not Room.objects.exclude(snoozed_until=None)

    ha.send(f"{topic}/snooze", "PRESS")
    link.until(lambda: Room.objects.filter(snoozed_by="Home Assistant"))


def test_it_announces_itself_again_when_home_assistant_starts(link):
    link.until(lambda: len(link.ha.entities) == 2)
    link.steps()
    link.ha.latest.clear()
    link.steps()
    assert not link.ha.entities
    link.ha.send("homeassistant/status", "online")
    link.until(lambda: len(link.ha.entities) == 2)


def test_only_one_process_connects(link):
    link.until(lambda: link.ha.entities)
    other = Bridge()
    other.step()
    assert other._connection is None


def test_a_broker_that_refuses_or_hangs_shows_why(home, link, monkeypatch):
    link.mosquitto.kill()
    link.until(lambda: "cannot be reached" in str(Broker.get().error))
    link.mosquitto.start(is_open=False)
    link.until(lambda: "refused the user name" in str(Broker.get().error))
    monkeypatch.setattr(connection, "_CONNECT_WITHIN_S", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        change(link.broker, port=silent.getsockname()[1])
        link.until(lambda: "does not answer" in str(Broker.get().error))
    assert bridge.warning()
