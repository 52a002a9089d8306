from datetime import date, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from cameras.models import Span
from cameras.states.figures import hours_of
from fallwatch.portal.family import mornings, nights, status
from residents.models import Site
from risk.models import Score
from tests.support import home as sample_home
from tests.support.alerting import contact, fall
from tests.support.family import SHARES_ALL, USUAL_NIGHT, live_through
from tests.support.home import change
from tests.support.receivers import Phone
from tests.support.states import laid_out, see

DAY = date(2026, 6, 20)


def story(user, now):
    [person] = status.people(user, now)
    return " ".join(person.days.story)


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (USUAL_NIGHT, "Up at 07:10, twice in the night, as usual."),
        ([("in_bed", 600), ("up", 30)], "Up at 07:00, and not in the night. They are usually up twice in the night."),
        (
            [("in_bed", 55), ("up", 5)] * 5 + [("in_bed", 310), ("up", 20)],
            "Up at 07:10, 5 times in the night. They are usually up twice in the night.",
        ),
        (
            [*USUAL_NIGHT[:-1], ("in_bed", 120)],
            "Up twice in the night, and not seen up this morning. They are usually up at about 07:10.",
        ),
        (USUAL_NIGHT[:4], "Up once so far tonight."),
        ([("seated", 660)], "Not seen in bed."),
        (
            [("seated", 60), ("in_bed", 100), (None, 1), ("in_bed", 79), *USUAL_NIGHT[2:]],
            "Up at 07:10, twice in the night. The cameras could not see them for 1 min, so this may not be all.",
        ),
        (
            [("seated", 60), ("in_bed", 60), ("unknown", 120), *USUAL_NIGHT[2:]],
            "Up at 07:10, twice in the night. The cameras could not see them for 2 h, so this may not be all.",
        ),
    ],
)
def test_the_night_in_a_sentence(family, last, expected):
    assert story(family.relative, live_through(family.resident, DAY, 6, last)) == expected


def test_nor_is_a_night_usual_with_a_call_for_help_or_a_dead_camera_that_has_been_removed(family):
    now = live_through(family.resident, DAY, 6)
    alert = fall(family.kitchen, at := now - timedelta(minutes=208))
    change(alert, outcome="no_fall", closed_at=at)
    assert story(family.relative, now) == "Up at 07:10, twice in the night. There was an alert at 04:02."
    change(alert, outcome="false_alarm")
    assert "as usual" in story(family.relative, now)
    Span.objects.filter(room=family.kitchen).update(ended_at=now - timedelta(minutes=80))
    family.camera.delete()
    assert "Kitchen was not fully watched" in story(family.relative, now)


def test_a_night_before_the_first_camera_is_not_told_as_a_gap(family):
    change(family.resident, **SHARES_ALL)
    assert story(family.relative, timezone.now()).startswith("Nothing of that night was seen.")


def test_nothing_is_usual_before_five_whole_nights(family):
    assert story(family.relative, live_through(family.resident, DAY, 4)) == "Up at 07:10, twice in the night."


def test_a_night_with_a_blind_kitchen_or_a_fall_is_not_as_usual(family):
    now = live_through(family.resident, DAY, 6)
    Span.objects.filter(room=family.kitchen).update(ended_at=now - timedelta(minutes=80))
    assert (
        story(family.relative, now) == "Up at 07:10, twice in the night. Kitchen was not fully watched for 1 h 0 min."
    )
    Span.objects.update(ended_at=now)
    incident = fall(family.kitchen, at := now - timedelta(minutes=208))
    change(
        incident, outcome="fall", closed_at=at, attended_at=at + timedelta(minutes=6), attended_by="Sample neighbour"
    )
    assert story(family.relative, now).endswith(
        "night. They fell at 04:02, in Kitchen. Sample neighbour was with them 6 min after the alert."
    )


def test_a_fall_by_day_is_no_part_of_a_night_in_which_they_were_not_seen_in_bed(family):
    now = live_through(family.resident, DAY, 6, [("seated", 900)])
    change(fall(family.kitchen, at := now - timedelta(minutes=50)), outcome="fall", closed_at=at)
    assert story(family.relative, now) == "Not seen in bed."


def test_a_fall_that_is_still_open_stays_on_the_page_when_another_comes(home, client_of):
    now = timezone.now()
    change(first := fall(home.room, now - timedelta(seconds=90)), attended_at=now, attended_by="Sample carer")
    second = fall(home.room, now)
    [person] = status.people(home.relative, now)
    assert (person.current, [*person.today, *person.past]) == (second, [first])
    assert "Sample carer arrived" in client_of(home.relative).get("/family/").text


_STATES = st.sampled_from(["in_bed", "in_bed", "up", "seated", "unknown", None])


@given(st.lists(st.tuples(_STATES, st.integers(1, 240)), min_size=1, max_size=12))
def test_as_usual_is_never_said_across_a_gap(steps):
    site = Site(time_zone="Europe/London")
    evening = hours_of(DAY, site).evening
    intervals, now = laid_out(evening, *steps), evening + timedelta(minutes=sum(step[1] for step in steps))
    night = nights.night_of(DAY, intervals, site, now)
    alike = nights.Usual(night.end - night.morning, night.times_up, 0, 99)
    if "as usual" in nights.story(night, alike, [], site)[0]:
        seen = sum(
            (min(each.ended_at, night.end) - each.started_at for each in intervals if each.started_at < night.end),
            timedelta(),
        )
        assert seen == night.end - evening


def test_what_has_changed_is_told_and_that_nothing_has_only_once_enough_was_seen(family):
    now = live_through(family.resident, DAY, 11)

    def changes():
        return status.people(family.relative, now)[0].days.changes

    assert changes() == ["Too little has been seen to say whether anything has changed."]
    score = Score.objects.create(resident=family.resident, day=DAY + timedelta(1), reasons=[], inputs={})
    assert changes() == ["No lasting change has been seen this week."]
    change(score, reasons=[["night", "Sample"], ["pulse", "Sample"]])
    assert changes() == ["They have been up more often at night."]


def test_someone_who_is_down_again_comes_before_the_fall_that_was_dealt_with(family):
    now = timezone.now()
    change(fall(family.kitchen, now - timedelta(hours=1)), outcome="fall", closed_at=now)
    see(family.bed_camera, "empty", now)
    see(family.camera, "on_floor", now)
    [person] = status.people(family.relative, now)
    assert (person.headline, person.tone) == ("Someone may be on the floor", "bad")
    assert "They fell at" in person.detail


def test_the_page_opens_on_how_they_are_and_where(family, client_of):
    now = timezone.now()
    see(family.bed_camera, "empty", now)
    see(family.camera, "seated", now)
    [person] = status.people(family.relative, now)
    assert (person.headline, person.tone) == ("Sitting in Kitchen", "good")
    assert "Sitting in Kitchen" in client_of(family.relative).get("/").text
    see(family.bed_camera, "empty", now, status="offline")
    [person] = status.people(family.relative, now)
    assert (person.tone, "A fall in Bedroom would not be noticed" in person.detail) == ("bad", True)
    see(family.bed_camera, "empty", now)
    see(family.camera, "empty", now)
    assert [(each.headline, each.tone) for each in status.people(family.relative, now)] == [("Out of sight", "paused")]


@pytest.mark.parametrize("withheld", ["consent_family_activity", "consent_family"])
def test_daily_activity_is_a_consent_of_its_own(family, client_of, withheld):
    live_through(family.resident, timezone.localdate() - timedelta(2), 2)
    see(family.bed_camera, "empty", timezone.now())
    see(family.camera, "seated", timezone.now())
    assert "This week" in client_of(family.relative).get("/").text
    assert "Sample Alder" not in client_of(family.neighbour).get("/").text
    change(family.resident, **{withheld: False})
    for user in (family.relative, family.admin):
        page = client_of(user).get("/").text
        assert not [words for words in ("This week", "Last night", "Kitchen", "day-strip") if words in page]


def test_with_that_consent_a_care_homes_relatives_get_it_too(home, client_of):
    change(home.resident, consent_timeline=True)
    live_through(home.resident, timezone.localdate() - timedelta(2), 2)
    client = client_of(home.relative)
    assert "This week" not in client.get(reverse("family")).text
    assert "each morning" not in client.get(reverse("profile")).text
    change(home.resident, **SHARES_ALL)
    assert "This week" in client.get(reverse("family")).text
    assert "each morning" in client.get(reverse("profile")).text
    sample_home.resident("Sample Cedar", home.room)
    assert "This week" not in client.get(reverse("family")).text


def test_the_morning_message_waits_for_them_to_rise_and_goes_once_to_those_who_asked(family, http, mail_server):
    now, phone, other = live_through(family.resident, DAY, 6), Phone(http, "relative"), Phone(http, "cousin")
    contact(family.relative, **phone.contact)
    contact(family.cousin, **other.contact)
    family.relative.email, family.relative.tell_mornings = "relative@example.org", True
    family.relative.save()
    mornings.send_due(now - timedelta(minutes=25))
    assert not phone.pushes
    for _ in range(2):
        mornings.send_due(now)
    [push], [message] = phone.pushes, mail_server.messages
    assert (push["body"], push["urgent"]) == ("Sample Alder: Up at 07:10, twice in the night, as usual.", False)
    assert "Alder" not in message.get_body().get_content()
    assert not other.pushes


@pytest.fixture
def mail_server(family, smtp):
    Site.objects.update(**smtp.site_fields)
    return smtp
