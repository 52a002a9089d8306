"""A real worker, camera thread, pipeline and scheduler, around a detector that the test controls."""

import threading
import time
from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

from av.video.frame import PictureType
from django.utils import timezone

from cameras.events import clips
from cameras.live import video_feed
from cameras.models.camera import Status
from cameras.runtime import camera_thread, clip_buffer
from cameras.runtime.health import Health
from cameras.runtime.job_queue import Priority
from core import supervisor
from tests.support.people import down, frame, scene, standing
from vision.media.frames import Frame
from vision.pipeline import Pipeline


def _spy(monkeypatch, owner, method):
    calls, real = [], getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda self, given: (calls.append(given), real(self, given))[1])
    return calls


def test_only_the_cameras_own_thread_touches_its_pipeline_health_and_clip_buffer(rig_with, monkeypatch):
    owned, touches, cut = (Pipeline, Health, clip_buffer.History), set(), []
    rig = rig_with(down())

    def noting(kind, access):
        return lambda *args: (touches.add((kind, threading.current_thread())), access(*args))[1]

    for kind in owned:
        monkeypatch.setattr(kind, "__getattribute__", noting(kind, object.__getattribute__))
        monkeypatch.setattr(kind, "__setattr__", noting(kind, object.__setattr__))
    monkeypatch.setattr(clips, "store", lambda _, stills: cut.extend(stills))
    monkeypatch.setattr("core.database.on_kept_connection", lambda work: work())
    worker = rig.start().worker
    rig.until(lambda: rig.alerts and worker.report().status is Status.WATCHING)
    assert worker.snapshot.alert_ids == {rig.alerts[0].alert.id}
    rig.on_loop(worker.cut_clip(clips.Cut(uuid4(), worker.camera_id, timezone.now().replace(year=2000))))
    worker.dismiss(worker.snapshot.alert_ids)
    rig.until(lambda: not worker.snapshot.alert_ids)
    rig.change(paused=Status.SNOOZED)
    worker.forget_frame()
    rig.until(lambda: not worker.snapshot.people)
    rig.close()
    assert len(cut) > 1
    assert touches == {(kind, rig.thread) for kind in owned}


def test_thinning_holds_back_an_ordinary_camera_but_not_a_suspected_fall(rig_with):
    walking, fallen = rig_with(standing()), rig_with(down())
    walking.scheduler.pace.look_every_s = fallen.scheduler.pace.look_every_s = 60
    walking.start().until(lambda: walking.looks)
    walking.until_more_stills(6)
    fallen.start().until(lambda: fallen.looks >= 3)
    assert walking.looks == 1


def test_frames_are_kept_while_a_look_waits_for_its_turn_and_while_it_runs(rig_with, monkeypatch):
    fed, looked_at = _spy(monkeypatch, Pipeline, "wants_look"), _spy(monkeypatch, Pipeline, "look")
    rig, thread_is_free = rig_with(standing()), threading.Event()
    rig.scheduler.submit(lambda: thread_is_free.wait(30), Priority.SUSPECTED_FALL)
    rig.may_finish.clear()
    rig.start().until_more_stills(3)
    rig.until(lambda: len(fed) >= 3)
    newest_s = rig.worker.newest.time_s
    assert not looked_at
    thread_is_free.set()
    rig.until(lambda: rig.looks)
    assert looked_at[0].time_s >= newest_s
    fed.clear()
    rig.until_more_stills(4)
    kept_s = [still.time_s for still in rig.worker.snapshot.stills[-3:]]
    assert (fed, rig.looks) == ([], 1)
    rig.may_finish.set()
    rig.until(lambda: set(kept_s) <= {each.time_s for each in fed})


def test_a_new_camera_gives_way_until_something_moves_in_it(rig_with, monkeypatch):
    rig, thread_is_free, asked = rig_with(standing()), threading.Event(), []
    rig.scheduler.submit(lambda: thread_is_free.wait(30), Priority.SUSPECTED_FALL)
    submit, moving = rig.scheduler.submit, rig.picture
    monkeypatch.setattr(rig.scheduler, "submit", lambda job, priority: asked.append(priority) or submit(job, priority))
    rig.picture = scene
    rig.start().until_more_stills(2)
    assert asked == [Priority.BACKGROUND]
    rig.picture = moving
    rig.until(lambda: len(asked) > 1)
    assert asked == [Priority.BACKGROUND, Priority.CAMERA]
    thread_is_free.set()
    rig.until(lambda: rig.looks)


def test_a_snooze_drops_the_look_that_is_running(rig_with):
    rig = rig_with(down())
    rig.may_finish.clear()
    rig.start().until(lambda: rig.looks)
    rig.change(paused=Status.SNOOZED)
    rig.may_finish.set()
    rig.scheduler.wait_until_idle()
    assert rig.worker.snapshot.people == ()
    rig.change(paused=None)
    rig.until(lambda: rig.worker.snapshot.people)


def test_someone_still_down_when_a_trial_ends_alerts_in_earnest(rig_with):
    rig = rig_with(down())
    rig.change(trial=True)
    rig.start().until(lambda: rig.alerts)
    rig.change(trial=False)
    rig.until(lambda: len(rig.alerts) == 2)
    assert [seen.trial for seen in rig.alerts] == [True, False]


def test_the_last_frame_of_a_dying_stream_stands_until_the_hold_is_over(rig_with):
    rig = rig_with(down()).start()
    rig.worker.offer(frame(0, scene()))
    rig.until(lambda: rig.alerts, streaming=False)


def test_a_keyframe_reaches_the_freeze_check_though_newer_frames_have_overwritten_it(rig_with, monkeypatch):
    received, rig = _spy(monkeypatch, Health, "receive"), rig_with()
    for kind in (PictureType.I, PictureType.P, PictureType.P):
        picture = frame(0, scene()).source
        picture.pict_type, picture.key_frame = kind, kind == PictureType.I
        rig.worker.offer(Frame(0, picture))
    rig.start().until(lambda: len(received) >= 2, streaming=False)
    assert (received[0].source.key_frame, received[1]) == (True, rig.worker.newest)


def test_a_camera_whose_thread_dies_is_not_watching_until_it_has_been_restarted(rig_with, monkeypatch):
    def die_once(*_args, **_kwargs):
        monkeypatch.setattr(clip_buffer.History, "follow", follow)
        raise SystemExit

    rig, follow = rig_with().start(), clip_buffer.History.follow
    rig.until_status(Status.WATCHING)
    monkeypatch.setattr(clip_buffer.History, "follow", die_once)
    rig.until_status(Status.STALLED)
    rig.until_status(Status.WATCHING)
    assert supervisor.failing() == ["camera"]


def test_a_failed_look_frees_the_schedulers_thread_and_is_tried_again(rig_with, monkeypatch, caplog):
    monkeypatch.setattr(camera_thread, "_RETRY_S", 0)
    rig = rig_with()
    rig.people = None
    rig.start().until(lambda: "could not be analysed" in caplog.text)
    assert rig.worker.status()[0] is Status.STALLED
    rig.people = []
    rig.until_status(Status.WATCHING)


def test_a_removed_cameras_thread_ends_even_while_the_detector_hangs(rig_with):
    rig = rig_with()
    rig.may_finish.clear()
    rig.start().until(lambda: rig.looks)
    assert rig.scheduler.cameras == 1
    rig.worker.stop()
    rig.thread.join(20)
    assert (rig.thread.is_alive(), rig.scheduler.cameras, supervisor.failing()) == (False, 0, [])


def test_an_alert_that_could_not_be_reported_goes_with_the_next_look_and_only_once(rig_with):
    def fail_once(seen, _config):
        rig.alerts.append(seen)
        if len(rig.alerts) == 1:
            raise OSError

    rig = rig_with(down())
    rig.reporter.alert = fail_once
    rig.start().until(lambda: len(rig.alerts) == 2)
    looks = rig.looks
    rig.until(lambda: rig.looks > looks + 1)
    assert [seen.alert.id for seen in rig.alerts] == [rig.alerts[0].alert.id] * 2


def test_a_fall_during_a_rest_is_looked_at_as_of_when_it_happened(rig_with):
    rig = rig_with()
    rig.picture = scene
    rig.start().until(rig.worker.may_rest)
    time.sleep(2)
    rig.people, woken_at = [down()], timezone.now()
    for late_s in range(19, -1, -1):
        rig.worker.offer(replace(frame(0, scene(late_s + 1)), late_s=late_s / 10))
    rig.until(lambda: rig.alerts, streaming=False)
    assert rig.alerts[0].down_at < woken_at - timedelta(seconds=1.2)
    assert not rig.worker.may_rest()


def test_a_room_does_not_rest_while_someone_looks_in(rig_with):
    rig = rig_with()
    rig.picture = scene
    rig.start().until(rig.worker.may_rest)
    video_feed.picture(rig.worker, rig.worker.config)
    assert not rig.worker.may_rest()
