import json
from datetime import timedelta

import pytest
from django.utils import timezone

from alerts import lifecycle
from alerts.channels import webhook
from alerts.delivery import events
from alerts.delivery.sender import Sender
from alerts.models import Event
from alerts.models.incident import Outcome
from fallwatch.integrations import webhooks
from tests.support.alerting import contact, fall
from tests.support.home import change
from tests.support.states import see


@pytest.fixture
def heard(http):
    def since_last_time(later_s=0):
        sender = Sender(lambda: timezone.now() + timedelta(seconds=later_s), launch=lambda send: send())
        for _ in range(6):
            sender.step()
        bodies, http.received[:] = [json.loads(each.body) for each in http.received], []
        return bodies

    return since_last_time


def _live_through_a_fall(home):
    now, carer = timezone.now(), lifecycle.Actor.of(home.carer)
    pk = fall(home.room, now).pk
    lifecycle.acknowledge(pk, carer, now)
    lifecycle.attend(pk, carer, now)
    lifecycle.close(pk, carer, Outcome.FALL, now, even_if_down=True)


def test_every_change_arrives_once_and_in_order_even_after_an_outage(home, http, heard):
    hook, http.status = contact(None, address=http.url, secret=webhook.new_secret(), follows_incidents=True), 500
    _live_through_a_fall(home)
    assert heard() == []
    hook.refresh_from_db()
    assert hook.is_broken
    http.status = 200
    changes = [each for each in heard(later_s=60) if each.get("type") == "incident.changed"]
    assert [each["state"] for each in changes] == ["open", "acknowledged", "attended", "closed"]
    assert (changes[-1]["outcome"], changes[-1]["room"]) == ("fall", "Room 1")
    assert "Alder" not in str(changes)
    assert str(home.resident.pk) not in str(changes)
    events.tidy_up(timezone.now() + timedelta(days=2))
    assert not Event.objects.exists()


def test_a_webhook_that_follows_nothing_gets_only_its_call(home, http, heard):
    contact(None, address=http.url, secret=webhook.new_secret())
    _live_through_a_fall(home)
    webhooks.follow_rooms(timezone.now())
    assert ["type" in each for each in heard()] == [False]


def test_a_rooms_state_goes_only_with_consent_and_only_when_it_changes(home, http, heard):
    def after(state):
        see(home.camera, state, timezone.now())
        webhooks.follow_rooms(timezone.now())
        return [(each["is_covered"], each["state"]) for each in heard()]

    contact(None, address=http.url, secret=webhook.new_secret(), follows_rooms=True)
    assert after("in_bed") == [(True, None)]
    assert after("up") == []
    change(home.resident, consent_sharing=True)
    assert after("up") == [(True, "up")]
    assert after("up") == []
    home.camera.delete()
    webhooks.follow_rooms(timezone.now())
    assert [(each["is_covered"], each["state"]) for each in heard()] == [(False, None)]
