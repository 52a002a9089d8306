from dataclasses import replace

import pytest

from tests.support.painted_room import BED, PaintedRoom, Thing, sitter, sleeper, walker
from tests.support.people import ScriptedDetector, down, frame, person, scene
from vision.occupants import decision
from vision.pipeline import Pipeline
from vision.room.memory import Place, RoomMemory
from vision.room.states import Situation, State, stretches
from vision.room.zones import Zone, ZoneKind
from vision.types import Box, Person, Posture, Surface


def zone(kind, left, top, right, bottom):
    return Zone(kind, ((left, top), (right, top), (right, bottom), (left, bottom)))


BATHROOM = zone(ZoneKind.DOOR, 0.62, 0.3, 0.78, 0.9)


def test_an_empty_still_room_is_empty_from_the_start():
    assert PaintedRoom().show(3).situation == Situation(State.EMPTY, since_s=0)


def test_a_room_with_a_black_corner_is_not_called_empty():
    image = scene()
    image[60:, :80] = 3
    pipeline = Pipeline(ScriptedDetector())
    assert {pipeline.look(frame(time_s, image)).situation.state for time_s in range(5)} == {State.UNKNOWN}


@pytest.mark.parametrize("shape", [sleeper(), sitter(0.5), walker(0.5), sleeper(confidence=0.3)])
def test_a_shape_that_has_never_moved_is_unknown_whatever_the_light_and_the_noise(shape):
    room = PaintedRoom()
    room.noise = 8
    for room.light in (1, 0.4, 1, 0.9, 1, 0.85, 1.1, 0.5):
        room.show(1, shape)
    assert room.states_since(0) == {State.UNKNOWN}


@pytest.mark.parametrize(
    ("shape", "state"), [(sleeper(), State.IN_BED), (sitter(0.5), State.SEATED), (walker(0.5), State.UP)]
)
def test_a_shape_is_someone_within_two_seconds_of_moving(shape, state):
    room = PaintedRoom().show(3, shape).show(2, shape.stirring())
    assert room.state is state
    assert room.situation.moved_at_s >= 4


def test_a_passer_by_does_not_bring_a_cushion_to_life():
    cushion = sitter(0.5, confidence=0.5)
    room = PaintedRoom().show(2, cushion).walk(0.95, 0.05, cushion).show(8, cushion)
    assert room.states_since(0) == {State.UNKNOWN, State.UP, State.EMPTY}
    assert room.state is State.EMPTY


def test_a_carer_who_looks_in_on_a_sleeper_not_yet_seen_to_move_does_not_leave_the_room_empty():
    room = PaintedRoom().show(2, sleeper()).walk(0.95, 0.6, sleeper()).walk(0.6, 0.95, sleeper()).show(8, sleeper())
    assert State.EMPTY not in room.states_since(0)
    assert room.state is State.UNKNOWN


def test_a_sleeper_who_stirs_during_that_visit_is_the_resident():
    room = PaintedRoom().show(2, sleeper()).walk(0.95, 0.7, sleeper()).show(4, sleeper().stirring(), walker(0.7))
    assert (room.state, room.situation.has_company) == (State.IN_BED, True)


def test_a_small_figure_that_moves_on_one_spot_may_be_on_television():
    face = Thing(person(Posture.SEATED, (0.6, 0.2, 0.72, 0.38))).stirring()
    assert PaintedRoom().show(8, face).states_since(0) == {State.UNKNOWN}


def test_a_figure_on_a_known_screen_is_nobody():
    room = PaintedRoom(surfaces={Surface.SCREEN: Box(0.35, 0.25, 0.7, 0.8)}).show(6, sitter(0.5).stirring())
    assert room.state is State.EMPTY


def test_someone_under_a_duvet_stays_in_bed_until_seen_to_leave():
    room = PaintedRoom().put_to_bed()
    since_s, hidden_at_s = room.situation.since_s, room.time_s
    room.show(20, sleeper().unfound()).show(2, sleeper().unfound().stirring()).show(20, sleeper().unfound())
    assert room.states_since(hidden_at_s) == {State.IN_BED}
    assert room.situation.since_s == since_s
    assert room.situation.moved_at_s > hidden_at_s + 20
    assert room.show(3, sitter(0.35).stirring()).state is State.SITTING_UP
    assert room.walk(0.4, 0.6).state is State.UP


def test_bedding_that_is_left_behind_is_not_the_resident():
    room = PaintedRoom().put_to_bed().show(1, sleeper().stirring()).show(3, sleeper(), sitter(0.42).stirring())
    assert room.state is State.SITTING_UP
    assert room.walk(0.48, 0.95, sleeper()).show(20, sleeper()).state is State.EMPTY


def _gap(room):
    room.time_s += 20


def _blindness(room):
    room.light = 0.01
    assert room.show(6).state is State.UNKNOWN
    room.light = 1


def _unrecognised_movement(room):
    room.walk(0.6, 0.9, sleeper().unfound(), make=lambda x: walker(x).unfound())


@pytest.mark.parametrize("lapse", [lambda room: room.pipeline.interrupt(), _gap, _blindness, _unrecognised_movement])
def test_a_lapse_makes_a_hidden_sleeper_unknown_and_never_empty(lapse):
    room = PaintedRoom().put_to_bed().show(12, sleeper().unfound())
    lapse(room)
    room.show(12, sleeper().unfound())
    assert room.state is State.UNKNOWN
    assert State.EMPTY not in room.states_since(5)


def test_the_blink_of_a_switch_to_infrared_forgets_nobody():
    room = PaintedRoom().put_to_bed()
    room.light = 0.01
    room.show(1, sleeper().unfound())
    room.light = 0.6
    assert room.show(3, sleeper().unfound()).state is State.IN_BED


@pytest.mark.parametrize("known", [{"memory": RoomMemory(beds=(Place(BED),))}, {"zones": [zone(ZoneKind.BED, *BED)]}])
def test_after_a_restart_a_known_bed_may_hide_someone(known):
    assert PaintedRoom(**known).show(8).states_since(0) == {State.UNKNOWN}


def test_a_flickering_screen_is_no_unexplained_movement():
    room, screen = PaintedRoom().put_to_bed(), sitter(0.75).unfound().stirring()
    started_s = room.time_s
    assert room.show(12, sleeper().unfound(), screen).states_since(started_s) == {State.IN_BED}


def test_a_carer_is_company_and_never_changes_the_sleepers_state():
    room = PaintedRoom().put_to_bed()
    started_s = room.time_s
    room.walk(0.95, 0.47, sleeper())
    assert room.situation.has_company
    # The detector makes one figure of the two while the carer bends over the bed.
    room.show(3, sleeper().unfound(), sitter(0.4).stirring()).walk(0.47, 0.95, sleeper()).show(6, sleeper())
    assert room.states_since(started_s) == {State.IN_BED}
    assert not room.situation.has_company


def test_a_carer_who_was_taken_for_the_resident_and_is_hidden_at_bedtime_does_not_leave_the_room_empty():
    room, carer = PaintedRoom(surfaces={Surface.BED: Box(0.1, 0.45, 0.45, 0.75)}), walker(0.5)
    room.show(2).walk(0.95, 0.5).walk(0.95, 0.3, carer)
    # The second to come in sits down on the bed, and the first cannot be found just then.
    room.show(1, carer, sitter(0.3).stirring()).show(1, carer.unfound(), sitter(0.3).stirring())
    room.show(2, carer, sitter(0.3))
    assert (room.state, room.situation.has_company) == (State.SITTING_UP, True)
    assert room.walk(0.5, 0.95, sitter(0.3)).show(6, sitter(0.3)).state is State.SITTING_UP


def test_a_resident_who_is_helped_up_between_two_looks_is_not_left_in_bed():
    room = PaintedRoom().put_to_bed().show(12, sleeper()).walk(0.95, 0.47, sleeper()).show(4, sleeper(), walker(0.47))
    # Nothing changes in the bed that the carer's own movement would not explain.
    bedding, carer, risen = sleeper().unfound(), walker(0.47).stirring(), walker(0.3, feet=0.45)
    assert room.show(4, bedding, risen, carer).state is State.UP
    assert room.situation.has_company


def test_a_resident_who_goes_out_of_sight_during_a_visit_may_have_been_wheeled_away():
    room = PaintedRoom().put_to_bed().walk(0.95, 0.47, sleeper()).show(2, walker(0.47)).walk(0.47, 0.95).show(6)
    assert room.state is State.UNKNOWN


def test_a_second_person_who_was_there_all_along_is_no_company():
    room = PaintedRoom().show(1, sitter(0.2), walker(0.5)).walk(0.5, 0.8, sitter(0.2).stirring())
    assert (room.state, room.situation.has_company) == (State.UP, False)


def test_the_room_is_empty_with_the_door_that_they_left_by():
    room = PaintedRoom([BATHROOM]).put_to_bed().show(2, sitter(0.35)).walk(0.4, 0.7).show(4)
    assert (room.state, room.situation.left_by) == (State.EMPTY, BATHROOM)
    room.walk(0.7, 0.4)
    assert (room.state, room.situation.left_by) == (State.UP, None)


def test_a_carer_who_passes_through_during_a_bathroom_trip_is_not_the_resident():
    room = PaintedRoom([BATHROOM]).put_to_bed().show(2, sitter(0.35)).walk(0.4, 0.7).show(4)
    left = room.situation
    assert room.walk(0.05, 0.4).situation == replace(left, has_company=True)
    assert room.walk(0.4, 0.05).show(4).situation == left


def test_someone_who_vanishes_in_the_middle_of_the_room_is_unknown():
    room = PaintedRoom().show(2).walk(0.95, 0.5).show(20)
    assert room.state is State.UNKNOWN
    assert State.EMPTY not in room.states_since(5)


def test_a_surveyed_door_is_a_way_out():
    room = PaintedRoom(surfaces={Surface.DOOR: Box(0.42, 0.3, 0.6, 0.85)}).show(2).walk(0.95, 0.5).show(4)
    assert room.state is State.EMPTY


def test_a_fall_is_on_the_floor_before_its_alert_and_until_they_are_up():
    room = PaintedRoom().show(2).walk(0.95, 0.4).show(2, Thing(down(0.35)))
    assert (room.state, room.alerts) == (State.ON_FLOOR, [])
    assert room.situation.since_s == room.time_s - 2
    assert room.show(6, Thing(down(0.35))).show(6).state is State.ON_FLOOR
    assert room.walk(0.4, 0.9).state is State.UP


def test_a_doubtful_shape_on_the_floor_is_never_all_well_even_if_it_is_a_known_fixture():
    doubtful = Thing(Person(down(0.7).box, 0.6, (0, 0.5, 0, 0.5)))
    room = PaintedRoom(memory=RoomMemory(fixtures=(Place(doubtful.person.box),))).put_to_bed()
    assert room.show(4, sleeper(), doubtful).state is State.UNKNOWN
    assert room.show(14, sleeper(), Thing(down(0.7))).alerts


@pytest.mark.parametrize(
    ("known", "lying", "sitting"),
    [
        ({}, State.IN_BED, State.SEATED),
        ({"zones": [zone(ZoneKind.BED, *BED)]}, State.IN_BED, State.SITTING_UP),
        ({"zones": [zone(ZoneKind.SOFA, *BED)]}, State.SEATED, State.SEATED),
        ({"memory": RoomMemory(beds=(Place(BED),))}, State.IN_BED, State.SITTING_UP),
        ({"surfaces": {Surface.BED: BED}}, State.IN_BED, State.SITTING_UP),
        ({"surfaces": {Surface.SEAT: BED}}, State.SEATED, State.SEATED),
    ],
)
def test_the_furniture_decides_between_bed_and_seat(known, lying, sitting):
    room = PaintedRoom(**known).show(2).walk(0.95, 0.4).show(4, sitter(0.35))
    assert room.state is sitting
    assert room.show(3, sleeper().stirring()).state is lying


def test_a_posture_that_changes_without_movement_is_a_misjudgement():
    room = PaintedRoom().put_to_bed().show(12, sleeper())
    assert room.show(20, Thing(person(Posture.UPRIGHT, BED))).state is State.IN_BED


def test_a_fault_in_the_state_holds_up_no_alert(monkeypatch):
    monkeypatch.setattr(decision, "step", lambda *_: 1 / 0)
    room = PaintedRoom().walk(0.6, 0.4).show(5, Thing(down(0.35)))
    assert room.alerts
    assert room.states_since(0) == {State.UNKNOWN}


def test_a_videos_stretches_run_from_when_each_state_began():
    given = [Situation(), Situation(State.EMPTY, 0), Situation(State.UP, 2), Situation(State.UP, 2)]
    assert stretches(given, 9) == [(0, 2, State.EMPTY), (2, 9, State.UP)]
    assert stretches(given[2:], 9) == [(0, 2, State.UNKNOWN), (2, 9, State.UP)]


def test_a_shape_that_turns_up_in_an_empty_room_makes_it_unknown():
    room = PaintedRoom().put_to_bed().show(2, sitter(0.35)).walk(0.4, 0.95).show(8)
    assert room.state is State.EMPTY
    assert room.show(8, sitter(0.6)).state is State.UNKNOWN
