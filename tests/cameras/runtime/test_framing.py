"""A camera's thread turns its picture, keeps its memory, and knows when it has missed something."""

from dataclasses import replace

import numpy as np
import pytest

from cameras import phrases
from cameras.live import video_feed
from cameras.models.camera import Status
from cameras.runtime import camera_thread, clip_buffer
from cameras.runtime.health import Health
from cameras.runtime.room_memory import Learnt
from cameras.runtime.scheduler import BackgroundDetector
from tests.support import pixels
from tests.support.people import down, frame, scene, standing
from vision.media.frames import Framing
from vision.media.privacy import Mode, Privacy
from vision.pipeline import Pipeline
from vision.room.memory import RoomMemory
from vision.room.orientation import Orientation
from vision.room.zones import Zone, ZoneKind
from vision.types import Surface, Survey

_EVERYWHERE = Zone(ZoneKind.IGNORE, ((0, 0), (1, 0), (1, 1), (0, 1)))
_MASK = Zone(ZoneKind.MASK, tuple(map(tuple, pixels.mask_for())))


def test_a_survey_reaches_the_detector_as_a_look_does(rig_with):
    rig = rig_with().start()
    rig.survey = lambda image: image.shape
    assert BackgroundDetector(rig.scheduler).survey(scene()) == scene().shape


@pytest.mark.parametrize(("framing", "shape"), [(Framing(1), (160, 120)), (Framing(0, 2), (120, 240))])
def test_a_frame_is_turned_and_stretched_without_changing_the_one_that_was_sent(framing, shape):
    sent = frame(0, scene())
    assert (sent.image.shape[:2], framing.of(sent).image.shape[:2], sent.image.shape[:2]) == (
        (120, 160),
        shape,
        (120, 160),
    )


def _surveyor(*shares):
    """Gives the picture as it was sent these shares for each number of turns, and knows it again when it is turned."""

    def survey(image):
        (turned,) = (turns for turns in range(4) if np.array_equal(np.rot90(pixels.view(), turns), image))
        votes = np.log(np.roll(shares, -turned))
        return Survey(np.zeros((6, 8, len(Surface)), np.float32), np.tile(votes, (6, 8, 1)).astype(np.float32))

    return survey


def test_until_a_turn_is_stored_no_zone_silences_a_fall_and_no_mask_leaks(rig_with):
    rig, configs = rig_with(down(), zones=(_EVERYWHERE, _MASK), privacy=Privacy(Mode.FULL, (_MASK,))), []
    rig.picture, rig.survey = pixels.view, _surveyor(0.01, 0.97, 0.01, 0.01)
    rig.reporter.alert = lambda seen, config: (configs.append(config), rig.alerts.append(seen))
    rig.start().until(lambda: rig.alerts)
    seen, worker = rig.alerts[0], rig.worker
    shown = [configs[0].privacy.render(seen.image, seen.people), video_feed.picture(worker, worker.config)]
    shown += [still.image for still in worker.snapshot.stills if still.turns]
    assert len(shown) > 2
    assert {(image.shape[0] > image.shape[1], pixels.shows(image)) for image in shown} == {(True, pixels.Shows.FIGURE)}
    assert worker.snapshot.learnt.memory.turns == 1


def test_a_camera_in_doubt_still_alerts_and_is_not_watching_until_it_is_set_by_hand(rig_with):
    rig = rig_with(down())
    rig.picture, rig.survey = pixels.view, _surveyor(0.25, 0.25, 0.25, 0.25)
    rig.start().until(lambda: rig.alerts)
    assert rig.worker.status() == (Status.SIDEWAYS, phrases.which_way_up())
    rig.survey, rig.picture = lambda _: None, scene  # A change in the picture brings the next look sooner.
    rig.change(chosen_turns=0)
    rig.until_status(Status.WATCHING)
    assert rig.worker.snapshot.alert_ids == {rig.alerts[0].alert.id}


def test_a_turn_by_hand_waits_for_an_open_alert_to_be_closed(rig_with):
    rig = rig_with(down()).start()
    rig.until(lambda: rig.worker.snapshot.is_deciding)
    rig.change(chosen_turns=2, framing=Framing(0, 2))
    rig.until(lambda: rig.alerts)
    looks = rig.looks
    rig.until(lambda: rig.looks > looks)
    assert (rig.worker.snapshot.framing, rig.worker.snapshot.alert_ids) == (Framing(), {rig.alerts[0].alert.id})
    rig.worker.dismiss(rig.worker.snapshot.alert_ids)
    rig.until(lambda: rig.worker.snapshot.framing == Framing(2, 2))


def test_a_clip_that_spans_a_turn_is_upright_throughout():
    history = clip_buffer.History(Privacy(Mode.FULL))
    for second, turns in enumerate((0, 1)):
        history.add(frame(second, pixels.view()).turned(turns), [], 6)
    first, second = pixels.frames_of(clip_buffer.encode(history.stills))
    assert first.shape == (640, 480, 3)
    assert np.abs(first.astype(int) - second).mean() < 5


def test_the_turns_and_the_memory_outlast_a_snooze_but_the_memory_not_a_change_of_room(rig_with):
    rig, memory = rig_with(standing(), framing=Framing(3)), RoomMemory(turns=3).with_floor(down().box)
    rig.worker.remember(Learnt("", memory))
    rig.start().until(lambda: rig.worker.snapshot.people)
    rig.change(paused=Status.SNOOZED)
    rig.until(lambda: not rig.worker.snapshot.people)
    rig.change(paused=None)
    rig.until(lambda: rig.worker.snapshot.people)
    known = rig.worker.snapshot
    assert (known.framing.turns, known.learnt.memory.id, known.learnt.memory.is_floor(down().box)) == (
        3,
        memory.id,
        True,
    )
    rig.change(scene="another room")
    rig.until(lambda: not rig.worker.snapshot.learnt.memory.is_floor(down().box))


@pytest.mark.parametrize("cause", ["gap", "freeze"])
def test_the_pipeline_is_told_when_it_may_have_missed_something(rig_with, monkeypatch, cause):
    rig, interruptions, vitals = rig_with(standing()), [], Health.vitals
    rig.start().until(lambda: rig.looks)
    monkeypatch.setattr(Pipeline, "interrupt", lambda _: interruptions.append(1))
    rig.until(lambda: rig.looks >= 2)
    assert not interruptions
    if cause == "gap":
        monkeypatch.setattr(camera_thread, "OFFLINE_AFTER_S", 0)
    else:
        monkeypatch.setattr(Health, "vitals", lambda self: replace(vitals(self), is_frozen=True))
    rig.until(lambda: interruptions)


def _statuses(orientation_at, seconds):
    health, statuses = Health(can_freeze=False), []
    for second in range(seconds):
        health.note_look(second, orientation_at(second))
        statuses.append(health.vitals().status(second, second))
    return statuses


def test_doubt_shows_at_once_and_does_not_flap():
    statuses = _statuses(lambda second: Orientation(is_in_doubt=second % 50 == 5 and second < 1000), 1300)
    changes = [second for second in range(1, 1300) if statuses[second] is not statuses[second - 1]]
    assert (statuses[4], statuses[5], statuses[-1]) == (Status.WATCHING, Status.SIDEWAYS, Status.WATCHING)
    assert len(changes) == 4


@pytest.mark.parametrize("answer", [Orientation(1), Orientation(is_by_hand=True)])
def test_a_turn_or_a_choice_ends_the_doubt_at_once(answer):
    statuses = _statuses(lambda second: Orientation(is_in_doubt=True) if second < 3 else answer, 4)
    assert statuses[2:] == [Status.SIDEWAYS, Status.WATCHING]
