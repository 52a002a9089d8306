import hashlib
import re
import threading
import time
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cameras.runtime import overload
from cameras.runtime.job_queue import JobQueue, Priority
from cameras.runtime.overload import Pace, Period
from cameras.runtime.scheduler import Scheduler
from tests.support.needs import wait_for
from vision.motion.gate import LOOK_EVERY_S

LOOK_S = 0.06


@given(ordinary=st.integers(1, 80), suspected=st.integers(1, 30))
def test_under_any_load_falls_get_every_other_turn_and_the_other_cameras_share_alike(ordinary, suspected):
    turns, taken = JobQueue(), []
    cameras = [(n, Priority.CAMERA if n < ordinary else Priority.SUSPECTED_FALL) for n in range(ordinary + suspected)]
    for camera in cameras:
        turns.add(camera, camera[1], 0)
    for turn in range(1000):
        taken.append(camera := turns.take())
        turns.add(camera, camera[1], turn * LOOK_S)
    assert taken[0][1] is Priority.SUSPECTED_FALL
    assert all(Priority.SUSPECTED_FALL in (taken[n][1], taken[n + 1][1]) for n in range(999))
    counts = [taken.count(camera) for camera in cameras[:ordinary]]
    assert 0 < min(counts) >= max(counts) - 1


def test_a_still_room_gives_way_to_a_moving_one_but_not_for_ever():
    turns = JobQueue()
    turns.add("still", Priority.STILL_ROOM, 0)
    for now_s in (1, 2):
        turns.add("moving", Priority.CAMERA, now_s)
    assert [turns.take(due_by_s=4) for _ in range(3)] == ["moving", "still", "moving"]


def test_work_that_can_wait_leaves_threads_free_for_a_room_where_someone_moves():
    scheduler, may_finish = Scheduler(object), threading.Event()
    waiting = [scheduler.submit(lambda: may_finish.wait(30), Priority.BACKGROUND) for _ in range(8)]
    scheduler.start(threads=4)
    wait_for(lambda: waiting[1].running())
    assert scheduler.submit(lambda: sum(job.running() for job in waiting), Priority.CAMERA).result(10) == 2
    may_finish.set()
    scheduler.wait_until_idle()


def _carry(pace, cameras, periods=60):
    """Two cores, and cameras that each ask for a look as soon as they may."""
    for _ in range(periods):
        round_s = cameras * LOOK_S / 2
        busy = min(round_s / pace.look_every_s, 1)
        pace.note(Period(busy, busy, max(round_s - pace.look_every_s, 0), busy))
    return pace


def test_cameras_that_fit_are_not_thinned():
    pace = _carry(Pace(), 12)
    assert (pace.look_every_s, pace.notice(12), pace.carries(12)) == (LOOK_EVERY_S, "", 14)


@pytest.mark.parametrize("cameras", [24, 40, 200])
def test_overload_thins_looks_and_names_a_number_of_cameras_that_does_fit(cameras):
    pace = _carry(Pace(), cameras)
    assert LOOK_EVERY_S < pace.look_every_s <= 3
    carried = int(re.search(rf"about (\d+) of its {cameras} cameras", str(pace.notice(cameras)))[1])
    assert _carry(Pace(), carried + 1).look_every_s > LOOK_EVERY_S
    assert (_carry(pace, carried - 3).look_every_s, pace.notice(carried - 3)) == (LOOK_EVERY_S, "")


def test_decoding_is_not_counted_again_for_each_look_that_was_thinned_out():
    """Each camera needs 1% of the computer to decode and 6% to look, so 12 fit, however many more there are."""
    pace, cameras = Pace(), 80
    left_for_looks = 1 - cameras * 0.01
    round_s = cameras * 0.06 * LOOK_EVERY_S / left_for_looks
    for _ in range(60):
        pace.note(Period(1, 1, round_s - pace.look_every_s, left_for_looks))
    assert "about 12 of its 80" in str(pace.notice(cameras))


def test_a_short_rush_troubles_no_administrator():
    pace = _carry(_carry(Pace(), 5), 30, periods=4)
    assert pace.look_every_s > LOOK_EVERY_S
    assert not pace.notice(30)


def _compute():
    until_s = time.monotonic() + 0.02
    while time.monotonic() < until_s:
        hashlib.sha256(bytes(100_000))


@pytest.mark.parametrize(("priority", "thinned"), [(Priority.CAMERA, True), (Priority.BACKGROUND, False)])
def test_the_scheduler_measures_its_own_load_and_leaves_out_background_work(monkeypatch, priority, thinned):
    monkeypatch.setattr(overload, "PERIOD_S", 0.03)
    scheduler = Scheduler(object)
    scheduler.cameras = 9
    for _ in range(60):
        scheduler.submit(_compute, priority)
    notice = scheduler.submit(lambda: scheduler.notice, priority)
    scheduler.start(threads=1)
    assert ("of its 9 cameras" in str(notice.result(60))) is thinned
    wait_for(lambda: scheduler.pace.look_every_s == LOOK_EVERY_S and not scheduler.notice)


def test_a_camera_that_gets_no_turn_at_all_counts_as_waiting(monkeypatch):
    monkeypatch.setattr(overload, "PERIOD_S", 0.03)
    scheduler, periods, may_finish = Scheduler(object), [], threading.Event()
    scheduler.pace.note = periods.append
    scheduler.submit(lambda: may_finish.wait(30), Priority.SUSPECTED_FALL)
    waiting = scheduler.submit(lambda: None, Priority.CAMERA)
    scheduler.start(threads=1)
    wait_for(lambda: periods and periods[-1].wait_s > 0.1, 20)
    may_finish.set()
    scheduler.wait_until_idle()
    assert waiting.done()


def test_a_node_that_lost_its_cameras_over_one_failed_look_becomes_able_again(monkeypatch):
    monkeypatch.setattr(overload, "PERIOD_S", 0.03)
    monkeypatch.setattr("cameras.runtime.scheduler._RETRY_EVERY_S", 0)
    detector = Mock(look=Mock(side_effect=[MemoryError, MemoryError, []]))
    scheduler = Scheduler(lambda: detector)
    scheduler.load()
    with pytest.raises(MemoryError):
        scheduler.look(None)
    assert "MemoryError" in str(scheduler.fault)
    scheduler.start(threads=1)
    wait_for(lambda: not scheduler.fault)
    assert detector.look.call_count == 3
