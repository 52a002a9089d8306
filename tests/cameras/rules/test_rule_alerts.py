"""From a camera's reports to alerts, messages and the log."""

from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from alerts import escalation, lifecycle
from alerts.delivery import outbox
from alerts.lifecycle import Actor
from alerts.models import Delivery, Incident, Policy
from alerts.models.incident import Kind, Outcome
from cameras.models import Camera
from cameras.rules import personal, runner
from cameras.rules.models import Event, RuleState
from cameras.rules.terms import Response
from residents.models import Room, Site
from risk.scoring import falls
from tests.support import home as sample_home
from tests.support.alerting import after, called, contact, fall, told
from tests.support.home import change
from tests.support.receivers import Phone
from tests.support.reports import period_of
from tests.support.states import see

NIGHT = datetime(2026, 1, 11, 2, tzinfo=UTC)


def add_rules(resident, hours=("22:00", "07:00"), **rules):
    for trigger, (response, after_min) in rules.items():
        resident.night_rules.create(
            trigger=trigger,
            response=Response[response.upper()],
            after_min=after_min,
            starts=hours[0],
            ends=hours[1],
            set_at=NIGHT - timedelta(days=9),
        )


def at(minute):
    return after(minute, NIGHT)


def play(home, script):
    for minute, scene in script.items():
        door = {"bathroom": "door", "corridor": "exit"}.get(scene)
        see(home.camera, "empty" if door else scene, at(minute), door=door)
        runner.run(at(minute))
    return Incident.objects.first()


@pytest.fixture
def watched(home):
    add_rules(
        home.resident, sitting_up=("notify", 0), left_bed=("ring", 0), not_back=("ring", 10), left_room=("ring", 0)
    )
    play(home, {0: "in_bed"})
    return home


def test_a_whole_trip_is_one_alert_which_clears_when_they_are_back_in_bed(watched):
    trip = {1: "sitting_up", 1.1: "up", 1.2: "bathroom", 11.3: "bathroom", 11.4: "up", 11.5: "corridor", 11.6: "up"}
    shown = [(each.kind, each.only_notifies) for each in (play(watched, dict([step])) for step in trip.items())]
    kinds = ["left_bed", "left_bed", "not_back", "left_bed", "left_room", "left_room"]
    assert shown == [("sitting_up", True), *((kind, False) for kind in kinds)]
    alert = play(watched, {11.7: "sitting_up", 11.8: "in_bed"})
    assert (Incident.objects.count(), alert.outcome, alert.calling) == (1, "cleared", False)
    assert [event.trigger for event in alert.rule_events.all()] == ["sitting_up", "left_bed", "not_back", "left_room"]


def test_a_notice_is_one_quiet_message_that_never_widens_or_reaches_relatives(watched, http, send_due):
    phone = Phone(http, "phone")
    contact(watched.carer, **phone.contact), contact(watched.relative), contact(watched.admin)
    notice = play(watched, {1: "sitting_up"})
    escalation.advance(at(30))
    send_due(at(30))
    assert (called(notice), notice.deliveries.count()) == ({"carer"}, 1)
    assert [(push["title"], push["urgent"]) for push in phone.pushes] == [("Sitting up: Room 1, Sample Alder", False)]
    lifecycle.acknowledge(notice.pk, Actor.of(watched.carer), at(31))
    escalation.advance(at(60))
    assert not Incident.objects.get().calling


def test_a_ring_starts_from_the_first_step_widens_and_is_replaced_on_phones_when_it_clears(watched, http, send_due):
    phone = Phone(http, "phone")
    contact(watched.carer, **phone.contact)
    alert = play(watched, {1: "sitting_up", 1.1: "up"})
    assert called(alert) == {"carer"}
    escalation.advance(at(4))
    assert called(alert) == {"carer", "other-carer"}
    send_due(at(4))
    play(watched, {5: "in_bed"})
    send_due(at(5))
    assert [(push["title"].split(":")[0], push["urgent"], push["gentle"]) for push in phone.pushes] == [
        ("Out of bed", True, True),
        ("Cleared by itself", False, True),
    ]


def test_a_relative_is_called_only_if_the_policy_says_so(watched):
    contact(watched.relative)
    assert told(play(watched, {1: "up", 2: "in_bed"}), "call") == []
    assert not Delivery.objects.exists()
    Policy.objects.create().steps.create(audience="relatives")
    assert told(play(watched, {3: "up"}), "call") == ["relative"]


def test_news_rings_again_after_an_answer_and_the_ring_ends_with_its_reason(home):
    add_rules(home.resident, left_bed=("notify", 0), not_back=("ring", 10))
    notice = play(home, {0: "in_bed", 1: "up", 1.1: "bathroom"})
    lifecycle.attend(notice.pk, Actor.of(home.carer), at(2))
    ring = play(home, {11.2: "bathroom"})
    assert (ring, ring.calling, ring.only_notifies, ring.next_due_at) == (notice, True, False, at(13.2))
    calm = play(home, {11.3: "up"})
    assert (calm.kind, calm.only_notifies, calm.next_due_at, calm.closed_at) == ("left_bed", True, None, None)


def test_an_alert_closed_by_hand_stays_closed_until_something_new_happens(watched):
    alert = play(watched, {1: "up"})
    lifecycle.close(alert.pk, Actor.of(watched.carer), Outcome.TOILET, at(2))
    assert play(watched, {2.1: "up", 2.2: "bathroom"}) == alert
    assert play(watched, {12.3: "bathroom"}).kind == "not_back"


def test_an_alert_for_which_help_was_asked_is_left_for_staff_to_close(watched):
    alert = play(watched, {1: "sitting_up"})
    lifecycle.ask_for_help(alert.pk, Actor.of(watched.carer), at(2))
    alert = play(watched, {3: "in_bed"})
    assert (alert.calling, alert.only_notifies, alert.is_urgent) == (True, False, True)


def test_of_two_nodes_that_take_the_same_step_one_acts(watched, monkeypatch):
    read_by_both = runner._rows()
    monkeypatch.setattr(runner, "_rows", lambda: read_by_both)
    play(watched, {1: "up"})
    runner.run(at(1))
    assert (Incident.objects.count(), Event.objects.count()) == (1, 1)


def test_a_new_rule_takes_up_a_wait_that_the_room_remembers(home):
    see(home.camera, "up", at(0))
    see(home.camera, "empty", at(0.1), door="door")
    add_rules(home.resident, not_back=("ring", 10))
    runner.run(at(10.2))
    assert "could not tell where they were" in str(Incident.objects.get(kind="not_back").detail)


@pytest.mark.parametrize(
    "hindrance",
    [
        lambda home: home.resident.absences.create(left_on=date(2026, 1, 5)),
        lambda home: sample_home.resident("Sample Cedar", home.room),
        lambda home: change(home.resident, room=home.other_room),
        lambda home: change(home.resident, discharged_on=date(2026, 1, 9)),
        lambda home: change(home.resident, consent_monitoring=False),
        lambda home: change(home.camera, trial=True),
        lambda home: change(home.room, snoozed_until=at(400)),
        None,
    ],
)
def test_nothing_is_raised_about_someone_whom_the_camera_cannot_be_seeing(home, hindrance):
    add_rules(home.resident, not_seen=("ring", 0))
    play(home, {0: "in_bed"})
    if hindrance:
        hindrance(home)
    assert bool(play(home, {300: "in_bed"})) == (hindrance is None)


def test_a_wait_does_not_follow_a_resident_into_another_room(watched):
    alert = play(watched, {1: "up", 1.1: "bathroom"})
    Camera.objects.create(room=(room := Room.objects.create(name="Room 2")), kind="ip")
    change(watched.resident, room=room)
    assert play(watched, {20: "in_bed"}).kind == "left_bed"
    assert list(Incident.objects.unclosed()) == [alert]


def test_a_log_calls_nobody_needs_consent_and_expires(home):
    add_rules(home.resident, left_bed=("log", 0))
    change(home.resident, consent_timeline=False)
    assert not play(home, {0: "in_bed", 1: "up", 2: "in_bed"})
    change(home.resident, consent_timeline=True)
    assert not play(home, {3: "up"})
    assert [event.at for event in Event.objects.between(at(0), at(9))] == [at(3)]
    assert personal.facts(home.resident)["rules_acted"][0]["what"] == "Logged"
    personal.expire(Site.get(), at(3) + timedelta(days=89))
    assert Event.objects.exists()
    personal.expire(Site.get(), at(3) + timedelta(days=91))
    assert not Event.objects.exists()


def test_a_fall_is_its_own_incident_comes_first_and_is_not_cleared(watched, client_of):
    alert = play(watched, {1: "up"})
    fallen = fall(watched.room, at(2))
    lifecycle.acknowledge(fallen.pk, Actor.of(watched.carer), at(2))
    board = client_of(watched.carer).get("/").text
    assert board.index(f"alert-{fallen.pk}") < board.index(f"alert-{alert.pk}")
    play(watched, {3: "in_bed", 4: "on_floor"})
    assert list(Incident.objects.unclosed()) == [fallen]


def test_a_new_fall_comes_before_vital_signs_that_have_waited_longer(home, client_of):
    vitals, fallen = lifecycle.raise_incident(Kind.VITALS, home.room, at(0)), fall(home.room, at(2))
    board = client_of(home.carer).get("/").text
    assert board.index(f"alert-{fallen.pk}") < board.index(f"alert-{vitals.pk}")


def test_a_falls_message_goes_first_and_finds_a_sender_however_many_rules_ring(home):
    contact(None)
    for _ in range(2 * outbox.SENDERS_PER_LANE + 1):
        lifecycle.raise_incident(Kind.LEFT_BED, home.room, at(0))
    stuck = outbox.claim(at(0), {})
    [message] = fall(home.room, at(0.1)).deliveries.all()
    assert (len(stuck), list(outbox.claim(at(0.1), stuck))) == (outbox.SENDERS_PER_LANE, [message.pk])
    outbox.release_leases(at(0.2))
    assert next(iter(outbox.claim(at(0.2), {}))) == message.pk


def test_it_ends_in_one_tap_with_no_record_and_counts_as_no_fall(watched, client_of):
    alert, client = play(watched, {1: "up", 2: "in_bed"}), client_of(watched.carer)
    assert client.post(reverse("close_as", args=[alert.pk, "toilet"]), headers={"X-Background": "1"}).status_code == 204
    alert.refresh_from_db()
    assert (alert.get_outcome_display(), str(alert.attended_by)) == ("Helped to the toilet", "Sample carer")
    assert client.get(reverse("record", args=[alert.pk])).status_code == 404
    assert "the record" not in client.get(alert.get_absolute_url()).text
    play(watched, {3: "up"})
    reported = period_of(watched.admin, NIGHT.date(), NIGHT.date(), at(9)).incidents
    assert (reported.count(), falls.since(NIGHT.date(), Site.get())) == (0, {})


def test_a_fall_that_a_rule_led_staff_to_is_a_fall_and_no_fall_ends_like_a_rule(watched):
    actor = Actor.of(watched.carer)
    lifecycle.close(play(watched, {1: "up"}).pk, actor, Outcome.FALL, at(2))
    assert Incident.objects.notable().awaiting_record().get().takes_record
    with pytest.raises(lifecycle.RefusedError, match="does not fit"):
        lifecycle.close(fall(watched.room).pk, actor, Outcome.TOILET, at(3), even_if_down=True)


def test_a_still_night_writes_nothing_and_more_residents_cost_no_more_queries(watched):
    def queries():
        runner.run(at(0))
        with CaptureQueriesContext(connection) as captured:
            runner.run(at(0.02))
        return [query["sql"].split()[0] for query in captured]

    few = queries()
    for number in range(3):
        room = Room.objects.create(name=f"Spare {number}")
        see(Camera.objects.create(room=room, kind="ip"), "in_bed", at(0))
        add_rules(sample_home.resident(f"Sample {number}", room), left_bed=("ring", 0))
    assert (queries(), set(few), RuleState.objects.count()) == (few, {"SELECT"}, 4)
