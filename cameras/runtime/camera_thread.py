"""The one thread that touches a camera's pipeline, health and clip buffer.

Other threads leave their messages in its `Inbox`, and read the `Snapshot` that it publishes.
"""

import logging
import math
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from cameras.runtime import clip_buffer
from cameras.runtime.config import CameraConfig
from cameras.runtime.health import OFFLINE_AFTER_S, Health, Vitals
from cameras.runtime.job_queue import Priority
from cameras.runtime.messages import MAX_BACKLOG, STEP_EVERY_S, Inbox, LookResult, Snapshot
from cameras.runtime.room_memory import Learner, Learnt
from cameras.runtime.scheduler import DetectorProxy, Question, Scheduler, Turn
from vision.errors import ModelError
from vision.media.frames import Frame, Framing
from vision.pipeline import Pipeline
from vision.room.orientation import Orientation
from vision.types import Person

logger = logging.getLogger(__name__)

T = TypeVar("T")
_QUIET_STEP_EVERY_S = 0.2
_QUIET_AFTER_S = 1.0
_IDLE_STEP_EVERY_S = 3.0
_FRAME_IS_OLD_AFTER_S = 0.5
_MAX_REPEAT_S = 130
_OWED_FOR_S = 4.0
_RETRY_MODEL_S, _RETRY_S = 1.0, 2.0
_LONGEST_QUEUE_S = 0.25
_light_work = threading.Lock()


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """For the work on each frame. Its many small array calls each hand the interpreter to any thread that wants it, so
    dozens of cameras at once leave none for the looks. A camera that hangs in it only slows the others.
    """
    has_lock = _light_work.acquire(timeout=_LONGEST_QUEUE_S)
    try:
        yield
    finally:
        if has_lock:
            _light_work.release()


class _Interrupted(BaseException):
    """The look is no longer wanted. This is no `Exception`, since the pipeline carries on after those."""


class CameraThread(DetectorProxy):
    """Other threads may read `snapshot`, and touch nothing else here."""

    def __init__(self, camera_id: uuid.UUID, inbox: Inbox, scheduler: Scheduler) -> None:
        self._camera_id, self._inbox, self._scheduler = camera_id, inbox, scheduler
        self._config = inbox.config
        self._health = Health(can_freeze=not isinstance(inbox.config.source, Path))
        self._history = clip_buffer.History(inbox.config.privacy)
        self._learner = Learner(Learnt(inbox.config.scene))
        self._given: Learnt | None = None
        """The last memory that was taken from the inbox."""
        self._aspect = inbox.config.framing.aspect
        self._pipeline = Pipeline(self)
        self._pipeline.orientation = Orientation(inbox.config.framing.turns)
        self._turn: Turn | None = None
        self._frame: Frame | None = None
        """The last one that was taken from the inbox."""
        self._backlog: deque[Frame] = deque(maxlen=MAX_BACKLOG)
        """The frames that the pipeline has yet to see, because it was in the middle of a look."""
        self._owed: Frame | None = None
        """A frame from a rest that wants a look. It gets one before any newer frame, so that the rest costs no time."""
        self._has_missed_frames = False
        self._next_step_s = self._next_look_s = -math.inf
        self.snapshot = Snapshot(Vitals(), self._framing)

    @property
    def _framing(self) -> Framing:
        return Framing(self._pipeline.orientation.turns, self._aspect)

    @property
    def _fitted_config(self) -> CameraConfig:
        return self._config.for_turns(self._pipeline.orientation.turns)

    def run(self, on_look: Callable[[LookResult], object]) -> None:
        """Runs until it is stopped. After a failure it may be called again, and goes on with the same tracks."""
        with self._scheduler.counting_camera():
            try:
                while not self._inbox.stopped.is_set():
                    self._wait_and_step(on_look)
            finally:
                self._end_turn()
                # The camera shows as stalled until it has made another look.
                self._health.looked_at_s = -math.inf
                self.snapshot = replace(self.snapshot, vitals=self._health.vitals())

    def _wait_and_step(self, on_look: Callable[[LookResult], object]) -> None:
        has_turn = (self._turn.begun if self._turn else self._inbox.stopped).wait(self._until_next_step_s())
        if self._only_waits_for_frames:
            # A room at rest sends a frame every second or two. Waking more often than that would be most of its cost.
            self._inbox.news.wait(_IDLE_STEP_EVERY_S)
        self._inbox.news.clear()
        try:
            self._follow_choices()
            self._read_inbox()
            if self._turn and has_turn:
                self._make_look(on_look)
            else:
                with _one_at_a_time():
                    if self._take_frame():
                        self._feed_pipeline()
        except _Interrupted:
            self._start_afresh()

    @property
    def _only_waits_for_frames(self) -> bool:
        may_be_down = self._pipeline.has_open_episode or self.snapshot.is_deciding
        return not (self._turn or self._owed or self._backlog or may_be_down)

    def _until_next_step_s(self) -> float:
        return max(self._next_step_s - time.monotonic(), 0)

    def _read_inbox(self) -> None:
        before, config, arrived = self._config, self._inbox.config, self._inbox.newest_by_type
        self._config = config
        self._history.follow(self._fitted_config.privacy, may_keep=config.permits.clips)
        for frame in sorted((arrived.pop(key) for key in list(arrived)), key=lambda frame: frame.time_s):
            self._health.receive(frame)
        if config.paused or (before.trial and not config.trial) or self._inbox.stopped.is_set():
            raise _Interrupted

    def _follow_choices(self) -> None:
        """Takes up an administrator's turns and shape, but never while someone may be down, who would be lost."""
        config, framing = self._inbox.config, self._framing
        is_by_hand = config.chosen_turns is not None
        wanted = Framing(framing.turns if config.chosen_turns is None else config.chosen_turns, config.framing.aspect)
        if wanted != framing and not self._pipeline.has_open_episode:
            self._replace_pipeline(Orientation(wanted.turns, is_by_hand=is_by_hand))
            self._aspect, self._learner = wanted.aspect, Learner(Learnt(config.scene))
            self._publish_pipeline(())
        elif wanted.turns == framing.turns and is_by_hand != self._pipeline.orientation.is_by_hand:
            self._pipeline.orientation = Orientation(framing.turns, is_by_hand=is_by_hand)
        if (given := self._inbox.learnt) and given is not self._given:
            self._learner, self._given = Learner(given), given
        if self._learner.learnt.scene != config.scene:
            self._learner = Learner(Learnt(config.scene))

    def _replace_pipeline(self, orientation: Orientation) -> None:
        self._backlog.clear()
        self._owed = None
        self._pipeline = Pipeline(self)
        self._pipeline.orientation = orientation

    def _start_afresh(self) -> None:
        """Forgets everyone, so that someone who is still down after a snooze or a trial is found, and alerts."""
        self._end_turn()
        self._replace_pipeline(self._pipeline.orientation)
        self._next_step_s = time.monotonic() + _QUIET_STEP_EVERY_S
        self._publish_pipeline(())

    def _take_frame(self) -> bool:
        """Does the cheap work on a new frame, none of which needs the pipeline. Returns False if that failed."""
        now_s, frame, known = time.monotonic(), self._inbox.newest, self.snapshot
        is_quiet = not self._turn and now_s - self._health.looked_at_s > _QUIET_AFTER_S
        self._next_step_s = now_s + (_QUIET_STEP_EVERY_S if is_quiet else STEP_EVERY_S)
        before, self._frame = self._frame, frame
        try:
            if frame and frame is not before:
                self._has_missed_frames |= before is None or frame.time_s - before.time_s > OFFLINE_AFTER_S
                for each in (*self._take_late(before, frame), frame):
                    self._keep_frame(each.shaped(self._aspect), known)
        except Exception as error:
            self._next_step_s = self._retry_at_s(error)
            return False
        self.snapshot = replace(known, vitals=self._health.vitals(), stills=self._history.stills)
        return True

    def _take_late(self, before: Frame | None, newest: Frame) -> Iterator[Frame]:
        late = self._inbox.late
        while late and late[0].time_s < newest.time_s:
            if (frame := late.popleft()).time_s > (before or newest).time_s:
                yield frame

    def _keep_frame(self, frame: Frame, known: Snapshot) -> None:
        config, upright = self._config, self._framing.of(frame)
        self._backlog.append(frame)
        self._health.inspect(frame, config.outline, config.zone_turns)
        someone_down = known.is_deciding or bool(known.alert_ids)
        if config.permits.clips and self._history.wants(upright, known.people, someone_down=someone_down):
            self._history.add(upright, known.people, max(config.settings.fall_hold_s, config.settings.found_hold_s))

    def _feed_pipeline(self) -> None:
        """This goes on while a look waits for its turn, so that the look back at a descent has no gaps."""
        pipeline, frame, now_s, is_wanted = self._pipeline, self._frame, time.monotonic(), False
        try:
            pipeline.settings, pipeline.is_watched = self._config.settings, self._inbox.is_watched
            for alert_id in self._inbox.dismissed & self.snapshot.alert_ids:
                pipeline.dismiss(alert_id)
            # A fall can knock the camera out. Its last picture then stands until the hold is over.
            is_old = frame is not None and _FRAME_IS_OLD_AFTER_S < now_s - frame.time_s < _MAX_REPEAT_S
            if frame and is_old and pipeline.is_deciding and not self._backlog:
                self._backlog.append(replace(frame.shaped(self._aspect), time_s=now_s))
            is_wanted = self._feed_backlog(now_s)
            self._publish_pipeline(self.snapshot.people)
        except Exception as error:
            self._next_step_s = self._retry_at_s(error)
        if is_wanted and now_s >= self._next_look_s:
            self._ask_for_turn(now_s)

    def _feed_backlog(self, now_s: float) -> bool:
        """Returns whether a look is wanted. A server too busy to catch up on a rest goes on to the present."""
        is_wanted = self._owed is not None
        while not (self._owed and now_s - self._owed.time_s < _OWED_FOR_S) and self._backlog:
            frame = self._backlog.popleft()
            is_wanted = self._pipeline.wants_look(frame)
            self._owed = frame if is_wanted and frame.late_s else None
        return is_wanted

    def _publish_pipeline(self, people: tuple[Person, ...]) -> None:
        self.snapshot = Snapshot(
            vitals=self._health.vitals(),
            framing=self._framing,
            people=people,
            alert_ids=frozenset(self._pipeline.alert_ids),
            is_deciding=self._pipeline.is_deciding,
            is_at_rest=self._pipeline.is_at_rest,
            stills=self._history.stills,
            learnt=self._learner.learnt,
        )

    @property
    def _priority(self) -> Priority:
        """After a restart every room wants a costly first look at once, which must not hold up those that move."""
        if self.snapshot.is_deciding:
            return Priority.SUSPECTED_FALL
        if self._pipeline.is_astir:
            return Priority.CAMERA
        return Priority.STILL_ROOM if self._health.looked_at_s > -math.inf else Priority.BACKGROUND

    def _ask_for_turn(self, now_s: float) -> None:
        """Gives up its place for a better one, if someone has begun to move while it waited."""
        priority = self._priority
        if self._turn and priority.value < self._turn.priority.value and not self._turn.begun.is_set():
            self._end_turn()
        is_due = self.snapshot.is_deciding or now_s - self._health.looked_at_s >= self._scheduler.pace.look_every_s
        if is_due and not self._turn:
            self._turn = Turn(self._scheduler, priority)

    def _make_look(self, on_look: Callable[[LookResult], object]) -> None:
        """Looks at whatever is newest now that the turn has come, unless a look is owed to the past."""
        owed, self._owed = self._owed, None
        frame, trial, cpu_before_s = owed or self._inbox.newest or self._frame, self._config.trial, time.thread_time()
        try:
            if frame is None:  # The camera has been given another source since it asked.
                return
            if not owed and time.monotonic() - frame.time_s > _FRAME_IS_OLD_AFTER_S:
                frame = replace(frame, time_s=time.monotonic())
            self._prepare_pipeline()
            look = self._pipeline.look(frame.shaped(self._aspect))
            result = LookResult(look, self._framing.of(frame), trial, self._fitted_config)
            self._health.note_look(look.time_s, look.orientation)
            self._publish_pipeline(look.people)
            on_look(result)
            self._learner.note(self._pipeline.memory, look, result.frame.thumbnail)
            self._learner.note_test(look, result.config.zones, result.config.tester)
        except Exception as error:
            self._next_look_s = self._retry_at_s(error)
        finally:
            self._end_turn(time.thread_time() - cpu_before_s)

    def _prepare_pipeline(self) -> None:
        """Anything may have happened in the room while no live picture of it came, so its state becomes unknown."""
        if self._has_missed_frames or self.snapshot.vitals.is_frozen:
            self._pipeline.interrupt()
        self._has_missed_frames = False
        self._pipeline.zones, self._pipeline.memory = self._fitted_config.zones, self._learner.learnt.memory

    def ask(self, question: Question[T]) -> T:
        """The pipeline has this as its detector. Frames go on being kept while the scheduler's thread works."""
        assert self._turn
        answer = self._turn.ask(question)
        while True:
            is_done = futures.wait([answer], self._until_next_step_s()).done
            self._read_inbox()
            if is_done:
                return answer.result()
            # It does not queue with the other cameras, since one of the scheduler's threads would wait with it.
            self._take_frame()

    def _end_turn(self, own_cpu_s: float = 0.0) -> None:
        if self._turn:
            self._turn.end(own_cpu_s)
        self._turn = None

    def _retry_at_s(self, error: Exception) -> float:
        """Logs the error, unless it is the detector's, which the scheduler reports as its fault."""
        if isinstance(error, ModelError):
            return time.monotonic() + _RETRY_MODEL_S
        logger.error("Camera %s could not be analysed", self._camera_id, exc_info=error)
        return time.monotonic() + _RETRY_S
