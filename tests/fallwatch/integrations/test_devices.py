from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from alerts import lifecycle
from alerts.models import Incident
from alerts.models.incident import Outcome
from core import secrets
from residents.models import ApiToken
from tests.support.alerting import called
from tests.support.home import change


@pytest.fixture
def program(home):
    ApiToken.objects.create(user=home.carer, digest=secrets.digest("token"), scopes=["alerts:write", "rooms:snooze"])
    return Client(headers={"Authorization": "Bearer token"})


def _press(program, **body):
    return program.post("/api/v1/alerts", {"source": "pendant"} | body, "application/json")


def test_a_pendant_calls_by_the_policy_even_in_a_snoozed_room_and_a_repeat_changes_nothing(home, program):
    change(home.room, snoozed_until=timezone.now() + timedelta(minutes=5))
    body, carer = {"resident_id": str(home.resident.pk), "key": "1"}, lifecycle.Actor.of(home.carer)
    assert _press(program, **body).status_code == 201
    incident = Incident.objects.get()
    assert (incident.kind, incident.room, called(incident)) == ("help", home.room, {"carer"})
    lifecycle.acknowledge(incident.pk, carer, timezone.now())
    assert _press(program, **body).json()["calling"] is False
    assert _press(program, **body | {"key": "2"}).json()["calling"] is True
    lifecycle.close(incident.pk, carer, Outcome.NO_FALL, timezone.now())
    assert [_press(program, **body | {"key": key}).status_code for key in "12"] == [200, 200]
    assert Incident.objects.count() == 1

    Incident.objects.update(closed_at=timezone.now() - timedelta(minutes=11))
    assert _press(program, **body).status_code == 201


def test_a_bed_mat_hides_no_call_for_help(home, program):
    kinds = [
        _press(program, room_id=home.room.pk, source=each).json()["kind"] for each in ("bed_mat", "call_button") * 2
    ]
    assert kinds == ["left_bed", "help"] * 2
    assert Incident.objects.count() == 2


def test_a_press_must_name_a_place_that_the_token_may_see(home, program):
    bodies = [{}, {"room_id": 10**30}, {"room": 1}, {"room_id": home.other_room.pk}, {"room_id": 1, "source": "x"}]
    assert [_press(program, **body).status_code for body in bodies] == [422, 422, 422, 404, 422]
    assert not Incident.objects.exists()


def test_a_snooze_has_an_end(home, program):
    url = f"/api/v1/rooms/{home.room.pk}/snooze"
    assert program.put(url, {"minutes": 600}, "application/json").status_code == 422
    assert program.put(url, {"minutes": 15}, "application/json").json()["snoozed_until"]
    assert program.delete(url).json() == {"room_id": home.room.pk, "snoozed_until": None}
