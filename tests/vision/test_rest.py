"""A room at rest is decoded only at its keyframes, and nothing that happens in it is lost."""

from itertools import cycle, pairwise

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import footage, needs, streams
from tests.support.people import scene
from training.evaluation import rendered
from training.evaluation.conditions import at_night
from training.render.stories import Story
from vision.analysis import analyse
from vision.media.decoder import Decoder
from vision.media.video import VideoFile
from vision.models.interface import PersonFinder

_STILL_S, _RATE = 8, streams.RATE


def _noisy(images):
    return (av.VideoFrame.from_ndarray(image, "rgb24") for image in footage.as_filmed(images))


@pytest.fixture(scope="module")
def changing(tmp_path_factory):
    """A small thing appears between two keyframes. A constant bit rate hides that from the packets' sizes."""
    changed = scene().copy()
    changed[40:70, 40:70] = 255
    images = [scene()] * (_STILL_S * _RATE + 3) + [changed] * (4 * _RATE)
    return streams.encode(tmp_path_factory.mktemp("rest") / "a.mp4", _noisy(images), bf="0", sc_threshold="0", crf="14")


def _pixels(frames):
    return {round(frame.time_s * _RATE): frame.source.to_ndarray().tobytes() for frame in frames}


def test_a_change_between_keyframes_is_seen_from_before_its_start(changing):
    whole, frames = _pixels(VideoFile(changing)), list(VideoFile(changing, may_rest=lambda: True))
    rested = _pixels(frames)
    assert rested.items() <= whole.items()
    assert set(range(_STILL_S * _RATE, _STILL_S * _RATE + 10)) <= rested.keys()
    assert [number for number in rested if 2 * _RATE < number < _STILL_S * _RATE] == [20, 30]
    assert max(rested) == max(whole)
    assert 1 < max(frame.late_s for frame in frames) <= 2


@settings(max_examples=12)
@given(st.lists(st.booleans(), min_size=1, max_size=30))
def test_however_rest_comes_and_goes_the_frames_are_right_and_in_order(changing, answers):
    asked = cycle(answers)
    frames = list(VideoFile(changing, may_rest=lambda: next(asked) or next(asked)))
    assert _pixels(frames).items() <= _pixels(VideoFile(changing)).items()
    assert all(0 < after.time_s - before.time_s < 2.01 for before, after in pairwise(frames))


@pytest.mark.parametrize(
    ("codec", "options"),
    [("libx264", {"bf": "2"}), ("libx264", {"bf": "0", "keyframe_every_s": 4}), ("mjpeg", {})],
    ids=["reordered", "rare keyframes", "motion JPEG"],
)
def test_other_streams_are_decoded_whole(tmp_path, codec, options):
    path = streams.encode(tmp_path / "a.mkv", streams.filmed(scene(), 9, noise=2), codec, **options)
    assert len(list(VideoFile(path, may_rest=lambda: True))) == 9 * _RATE


def test_what_was_held_is_decoded_when_the_camera_dies(changing):
    def dying(packets):
        yield from (packet for _, packet in zip(range(37), packets, strict=False))
        raise TimeoutError

    frames = []
    with av.open(str(changing)) as container, pytest.raises(TimeoutError):
        frames.extend(Decoder(container.streams.video[0], lambda: True).frames(dying(container.demux())))
    assert round(frames[-1].source.time * _RATE) == 36


def test_a_still_room_is_looked_at_every_five_seconds_and_afresh_every_minute(tmp_path):
    class Finder(PersonFinder):
        def look(self, image, request=None):
            looks.append(request.memory.changes(image[:112, :112]).all())
            return []

    looks, times_s = [], []
    path = streams.encode(tmp_path / "a.mp4", streams.filmed(scene(), 64, noise=2), bf="0", preset="ultrafast")
    analysis = analyse(path, Finder(), on_frame=lambda frame, _: frame.held or times_s.append(frame.time_s))
    assert len(times_s) < 64 * _RATE / 3
    assert max(after.time_s - before.time_s for before, after in pairwise(analysis.looks)) <= 5.2
    assert (len(looks) >= 64 / 5, sum(looks), analysis.frozen_s) == (True, 2, 0)


def test_a_frozen_picture_is_found_though_only_its_keyframes_are_decoded(tmp_path):
    class Nobody(PersonFinder):
        def look(self, image, request=None):
            return []

    path = streams.encode(tmp_path / "a.mp4", streams.filmed(scene(), 40, clock=True), bf="0")
    assert analyse(path, Nobody()).frozen_s > 15


def test_a_slow_slide_in_a_still_dark_room_alerts_within_fifteen_seconds(tmp_path, detector):
    needs.whole_run("a film")
    story, rng = Story(1), np.random.default_rng(0)
    rendered.slides_off_the_bed(story)
    slide = [moment.image for moment in story.moments((320, 240), 2 * _RATE)]  # It plays at half its speed.
    images = [slide[0]] * (10 * _RATE) + slide + [slide[-1]] * (15 * _RATE)
    dark = (av.VideoFrame.from_ndarray(at_night(image, rng), "rgb24") for image in images)
    analysis = analyse(streams.encode(tmp_path / "a.mp4", dark, bf="0", preset="ultrafast"), detector)
    [alert] = analysis.alerts
    assert 10 < alert.alert_at_s < 10 + len(slide) / _RATE + 15
