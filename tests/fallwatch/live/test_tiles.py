"""What a room's tile and an alert's card say, and which of them stand out."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from alerts import lifecycle
from alerts.lifecycle import Actor
from alerts.models.incident import Kind
from cameras.models import Camera
from cameras.rules.models import Rule
from fallwatch.portal.live import regions, viewers
from fallwatch.portal.live.hub import Screen
from residents.models import Room
from risk.models import Score
from tests.support import home as sample_home
from tests.support.alerting import NOON, after, fall
from tests.support.home import change
from tests.support.states import keep_seeing, see

NIGHT = NOON + timedelta(hours=14)


def _board(home, now):
    return regions.Reading(now).regions(viewers.load([home.admin.pk])[home.admin.pk], "board")


def _tile(home, now):
    return _board(home, now)["rooms"][f"room-{home.room.pk}"]


def _classes(html):
    return re.search(r'class="tile ([^"]*)"', html)[1]


@pytest.mark.parametrize(
    ("state", "words", "by_day", "by_night"),
    [
        ("in_bed", "In bed", "good", "good"),
        ("sitting_up", "Sitting up", "good", "awake exception"),
        ("seated", "Seated", "good", "awake exception"),
        ("up", "Up", "good", "awake exception"),
        ("empty", "Out of the room", "good", "awake exception"),
        ("unknown", "Cannot tell", "paused exception", "paused exception"),
        ("on_floor", "Someone may be on the floor", "alarm exception", "alarm exception"),
    ],
)
def test_each_state_has_its_pictogram_and_only_a_sleeper_is_quiet_at_night(
    home, settings, state, words, by_day, by_night
):
    assert f'id="state-{state}"' in (settings.BASE_DIR / "static/icons.svg").read_text()
    for now, classes in ((NOON, by_day), (NIGHT, by_night)):
        see(home.camera, state, now)
        tile = _tile(home, now)
        assert (_classes(tile), f"<strong>{words}</strong>" in tile, f"#state-{state}" in tile) == (classes, True, True)


def test_an_empty_lounge_is_quiet_at_night(home):
    see(Camera.objects.create(room=home.lounge, kind="ip"), "empty", NIGHT)
    assert _classes(_board(home, NIGHT)["rooms"][f"room-{home.lounge.pk}"]) == "good"


def test_a_lasting_state_is_not_sent_again_and_a_new_one_loads_no_room(home):
    screen, tile = Screen(None, "", "board", None), f"room-{home.room.pk}"
    see(home.camera, "up", NOON)
    screen.message(_board(home, NOON))
    keep_seeing(home.camera, "up", after(0.1), after(12))
    with CaptureQueriesContext(connection) as unchanged:
        assert screen.message(_board(home, after(12)))["children"] == {}
    assert f'data-lasted="{NOON.timestamp():.0f}000"' in screen.shown["rooms"][tile]
    see(home.camera, "seated", after(12.1), company=True)
    with CaptureQueriesContext(connection) as changed:
        children = screen.message(_board(home, after(12.1)))["children"]
    assert (list(children), "With company" in children[tile], len(changed)) == ([tile], True, len(unchanged))


def test_rooms_stand_under_their_wings_in_order(home):
    Room.objects.create(name="Hall")
    Room.objects.create(name="Room 10", wing=home.other_room.wing)
    text = regions.whole(_board(home, NOON)["rooms"])
    headings = re.findall(r'class="wing[^>]*>([^<]+)|<h3><a [^>]+>([^<]+)', text)
    assert " / ".join(map("".join, headings)) == "East / Lounge / Room 1 / West / Room 9 / Room 10 / Other rooms / Hall"


def test_a_shared_rooms_tile_says_whose_alert_it_is(home):
    sample_home.resident("Sample Cedar", home.room)
    lifecycle.raise_incident(Kind.VITALS, home.room, NOON, resident=home.resident)
    assert "Sample Alder: Emergency vital signs" in _tile(home, NOON)


def test_each_resident_of_a_shared_room_has_their_own_band_and_trend(home):
    sample_home.resident("Sample Cedar", home.room)
    Score.objects.create(resident=home.resident, day=NOON.date(), value=80, trend=20, reasons=[], inputs={})
    assert re.search("Alder.*High risk.*#arrow-up.*Cedar.*Risk not known", _tile(home, NOON), re.DOTALL)


def test_a_rule_that_cannot_work_makes_a_sleepers_tile_an_exception(home):
    see(home.camera, "in_bed", NIGHT)
    assert _classes(_tile(home, NIGHT)) == "good"
    Rule.objects.create(resident=home.resident, trigger="left_bed", starts="22:00", ends="06:00")
    tile = _tile(home, NIGHT)
    assert (_classes(tile), "no bed known" in tile) == ("good exception", True)
    home.camera.zones.create(kind="bed", points=[[0, 0], [1, 0], [1, 1]])
    assert _classes(_tile(home, NIGHT)) == "good"


def test_an_open_night_rule_hides_neither_someone_on_the_floor_nor_a_failed_camera(home):
    see(home.camera, "up", NIGHT)
    lifecycle.raise_incident(Kind.LEFT_BED, home.room, NIGHT)
    assert _classes(_tile(home, NIGHT)) == "called ringing exception"
    see(home.camera, "up", NIGHT, may_be_on_floor=True)
    assert "someone may be on the floor" in _tile(home, NIGHT)
    change(home.camera, status="offline")
    assert "Not covered" in _tile(home, NIGHT)


def test_even_an_attended_fall_comes_before_night_rules_which_look_and_sound_different(home):
    lifecycle.raise_incident(Kind.LEFT_BED, home.lounge, after(-9), only_notifies=True)
    lifecycle.raise_incident(Kind.LEFT_BED, home.other_room, after(-5))
    incident = fall(home.room, NOON)

    def cards():
        return re.findall(r'data-sound="(\w*)" class="alert ([^"]*)"', _board(home, NOON)["alerts"])

    rules = [("night", "night calling"), ("notice", "night quiet")]
    assert cards() == [("urgent", "urgent calling"), *rules]
    lifecycle.attend(incident.pk, Actor.of(home.carer), NOON)
    assert cards() == [("", "urgent"), *rules]


def test_a_card_gives_medicines_and_handling_before_the_answer_and_the_score(home):
    change(home.resident, care_notes="Hoist, <two> staff")
    fall(home.room)
    card = _board(home, NOON)["alerts"]
    assert re.search("Takes anticoagulants.*Hoist, &lt;two&gt; staff.*I’m going.*Fall risk", card, re.DOTALL)


def test_with_nobody_named_a_card_gives_the_handling_of_each_who_lives_there(home):
    sample_home.resident("Sample Cedar", home.room, care_notes="Stand aid")
    fall(home.room)
    card = _board(home, NOON)["alerts"]
    assert ("Sample Alder takes anticoagulants" in card, "Sample Cedar</span> Stand aid" in card) == (True, True)


def test_a_card_says_if_its_resident_is_away_or_has_moved(home):
    home.resident.absences.create(left_on=NOON.date() - timedelta(days=1))
    fall(home.room)
    assert "may be someone else" in str(_board(home, NOON)["alerts"])
    lifecycle.raise_incident(Kind.VITALS, home.other_room, NOON, resident=home.other_resident)
    assert "have moved" not in str(_board(home, NOON)["alerts"])
    change(home.other_resident, room=Room.objects.create(name="20"))
    assert "They have moved to Room 20." in str(_board(home, NOON)["alerts"])
