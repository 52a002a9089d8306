"""The pipeline as a whole: frames, the motion gate, looking back and the decision, with a made-up detector."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.figures import LYING, STANDING, acting, behind_a_sofa
from tests.support.people import ScriptedDetector, down, frame, in_bed, scene, standing
from vision.falls.events import Kind
from vision.media import pictures
from vision.models.interface import PersonFinder
from vision.pipeline import Pipeline
from vision.types import WHOLE, Person


class Room:
    """Made-up detections, with frames that go through the motion gate."""

    def __init__(self, settings=None, rate=4):
        self.finder, self.rate = ScriptedDetector(), rate
        self.pipeline = Pipeline(self.finder, settings)
        self.frames, self.alerts, self.recoveries = 0, [], []

    def show(self, seconds, *people, moving=True, only_in=WHOLE):
        self.finder.people = people
        for _ in range(round(seconds * self.rate)):
            image = scene()
            pictures.cut(image, only_in)[:] = pictures.cut(scene(self.frames if moving else 0), only_in)
            if look := self.pipeline.step(frame(self.frames / self.rate, image)):
                self.alerts += look.alerts
                self.recoveries += look.recoveries
            self.frames += 1
        return self

    @property
    def raised(self):
        return [(alert.kind, alert.down_at_s, alert.alert_at_s) for alert in self.alerts]


class Puppet(PersonFinder):
    """Reads the frame's number from its corner, so that a look back sees the past."""

    def __init__(self, cast, rate):
        self.cast, self.rate = cast, rate

    def picture(self, number):
        image = scene(number, size=(120, 120))
        image[:4, :4] = (number // 256, number % 256, 0)
        return image

    def look(self, image, request=None):
        return self.cast((int(image[1, 1, 0]) * 256 + int(image[1, 1, 1])) / self.rate)


def play(puppet, seconds):
    pipeline, rate = Pipeline(puppet), puppet.rate
    looks = filter(None, (pipeline.step(frame(n / rate, puppet.picture(n))) for n in range(seconds * rate)))
    return [alert for look in looks for alert in look.alerts]


def _kinds(alerts):
    return [alert.kind for alert in alerts]


@pytest.mark.parametrize("rate", [2, 10, 30])
def test_a_hard_fall_alerts_after_two_seconds_at_any_frame_rate(rate):
    assert Room(rate=rate).show(2, standing()).show(10, down()).raised == [(Kind.FALL, 2, 4)]


def test_a_still_room_is_rechecked_every_five_seconds_and_a_busy_one_twice_a_second():
    assert Room().show(60, in_bed(), moving=False).finder.looks == 12
    assert Room().show(60, standing()).finder.looks == 120
    assert Room().show(60, in_bed(), only_in=in_bed().box).finder.looks == pytest.approx(60, abs=1)
    # Movement away from the sleeper may be someone who has not been found yet.
    assert Room().show(60, in_bed()).finder.looks == 120


def test_only_movement_or_the_recheck_costs_a_look_while_the_counter_runs():
    room = Room().show(7, down(), moving=False)
    assert (len(room.alerts), room.finder.looks) == (1, 2)


def test_someone_lying_still_costs_one_look_at_each_recheck():
    room = Room().show(10, down(), moving=False)
    looks = room.finder.looks
    assert room.show(60, down(), moving=False).finder.looks - looks == 12


def test_sensor_noise_and_exposure_drift_are_not_motion():
    finder, rng = ScriptedDetector(), np.random.default_rng(0)
    pipeline, image = Pipeline(finder), scene(size=(360, 640))
    for index in range(50):
        noisy = image + rng.normal(index % 8, 5, image.shape)
        pipeline.step(frame(index / 5, np.clip(noisy, 0, 255).astype(np.uint8)))
    assert finder.looks == 2


@pytest.mark.parametrize("rate", [5, 30])
@pytest.mark.parametrize("size", [0.2, 0.7])
def test_a_hard_fall_is_timed_and_alerts_sooner_at_any_size_and_frame_rate(rate, size):
    [alert] = play(Puppet(acting((2, STANDING), (2.6, LYING), size=size), rate), 6)
    assert alert.alert_at_s - alert.down_at_s == pytest.approx(2, abs=0.45)
    words, seconds, rest = str(alert.explanation)[:11], str(alert.explanation)[11:14], str(alert.explanation)[14:]
    assert (words, rest) == ("Dropped in ", " s. Lying on the floor, not moving since.")
    assert float(seconds) == pytest.approx(0.6, abs=0.25)


def test_a_drop_after_standing_still_is_timed_from_the_first_movement():
    class Unsure(Puppet):
        """The coarse look back misplaces the head of someone standing."""

        def picture(self, number):
            return super().picture(max(number, 20))

        def look(self, image, request=None):
            found = super().look(image)
            is_misplaced = request.region != WHOLE and found == self.cast(0)
            return self.cast(2.3) if is_misplaced else found

    assert len(play(Unsure(behind_a_sofa((2, STANDING), (2.9, LYING)), 10), 12)) == 1


@pytest.mark.parametrize("looks_down", [1, 3])
def test_a_stream_that_dies_after_a_fall_alerts_on_its_last_frame(looks_down):
    room = Room(rate=2).show(2, standing()).show(looks_down / 2 - 0.5, down())
    room.finder.people = [down()]
    last, alerts = frame(room.frames / 2, scene(room.frames)), []
    for number in range(10):
        alerts += room.pipeline.look(replace(last, time_s=last.time_s + number / 2)).alerts
        assert alerts or room.pipeline.is_deciding, "the worker repeats the last frame only while this holds"
    assert _kinds(alerts) == [Kind.FALL]


class _Unreadable(Person):
    """A detection on which the rules trip."""

    @property
    def skeleton(self):
        raise ArithmeticError

    @skeleton.setter
    def skeleton(self, _):
        pass


@pytest.mark.parametrize("is_first", [False, True], ids=["a later track", "an earlier track"])
def test_an_error_about_one_person_does_not_lose_the_alert_of_another(is_first):
    finder = ScriptedDetector()
    pipeline, looks, errors = Pipeline(finder), [], 0
    other = down(0.8)
    for number in range(20):
        people = [standing() if number < 4 else down(), _Unreadable(other.box, other.confidence, other.postures)]
        finder.people = people[::-1] if is_first else people
        try:
            looks.append(pipeline.look(frame(number / 2, scene(number))))
        except ArithmeticError:
            errors += 1
    assert errors, "a fault must still show"
    assert _kinds(alert for look in looks for alert in look.alerts) == [Kind.FALL]


def test_an_alert_is_in_every_look_until_its_incident_is_closed():
    room = Room().show(2, standing()).show(5, down())
    look = room.pipeline.look(frame(7, scene()))
    assert (look.alerts, look.active_alerts) == ((), (room.alerts[0],))
    room.pipeline.dismiss(room.alerts[0].id)
    assert room.pipeline.look(frame(8, scene())).active_alerts == ()
