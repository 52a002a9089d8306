"""Decides when one camera's picture is worth a look, and how much of the detector's work must be done again."""

import math
from collections.abc import Sequence
from enum import Enum, auto

import av
import numpy as np
from numpy.typing import NDArray

from vision.media.decoder import LONGEST_REST_S
from vision.media.frames import Frame
from vision.models.interface import LookRequest, PersonFinder
from vision.motion import difference, heads
from vision.types import Box, Image, Person, Survey

LOOK_EVERY_S = 0.5
CALM_LOOK_EVERY_S = 1.0
RECHECK_EVERY_S = 5.0
_AFRESH_EVERY_S, _STILL_AFRESH_EVERY_S = 30.0, 55.0
_CHECK_MOTION_EVERY_S = 0.2
_AT_REST_AFTER_S, _NEW_STREAM_AT_REST_AFTER_S = 3.0, 1.0
_SURE_CONFIDENCE = 0.6
_SAME_PERSON_IOU = 0.6
_DOUBT = (0.15, 0.85)
"""Between these floor scores, someone is neither plainly up nor plainly down."""


class Attention(Enum):
    """How closely the room needs watching."""

    CALM = auto()
    """People who stay where they are may be looked at less often, though they fidget or turn over."""
    CLOSE = auto()
    """Every movement is followed."""
    CONSTANT = auto()
    """Something is being decided, so looks do not wait for movement."""


def changed_pixels(before: Image | None, after: Image) -> NDArray[np.bool_] | None:
    """Where two thumbnails differ. None if they cannot be compared."""
    if before is None or before.shape != after.shape:
        return None
    return np.asarray(np.abs(after.astype(np.int16) - before) > difference.threshold(after))


class Gate:
    """Stands between a camera's frames and the detector, so that a still room costs almost nothing."""

    def __init__(self, detector: PersonFinder) -> None:
        self.looked_at_s = -math.inf
        self.still_until_s = -math.inf
        """The time of the last frame in which nothing had moved since the look before it."""
        self.thumbnail: Image | None = None
        """Of the picture that the detector last saw."""
        self.found: list[Person] = []
        """Who was in that picture."""
        self.alerted: Sequence[Box] = ()
        """Where people lie for whom help has been called. A doubt about them needs no settling."""
        self._detector = detector
        self._request = LookRequest()
        self._checked: Frame | None = None
        self._stirred: Frame | None = None
        """The last frame that showed something new."""
        self._keyframe_at_s, self._next_frame_in_s = -math.inf, 0.0
        self._settled_on: av.VideoFrame | None = None
        self._is_patched = self._heads_stay = self._has_stirred = False
        self._found_at_s = self._afresh_at_s = self._moved_at_s = -math.inf

    def check_motion(self, frame: Frame) -> list[Frame]:
        """If something has moved, the frames on either side of it."""
        before, self._next_frame_in_s = self._checked or frame, 0.0
        if frame.source.key_frame:
            self._next_frame_in_s = min(frame.time_s - self._keyframe_at_s, LONGEST_REST_S) * self.is_at_rest
            self._keyframe_at_s = frame.time_s
        if self._checked and frame.time_s - before.time_s + 1e-6 < _CHECK_MOTION_EVERY_S:
            return []
        self._checked = frame
        if not self._has_moved(frame):
            if self._moved_at_s <= self.looked_at_s:
                self.still_until_s = frame.time_s
            return []
        self._moved_at_s = frame.time_s
        # A busy server may owe this picture a look for a long time, and must not have to decode it all meanwhile.
        is_news = self._stirred is None or self._stirred.time_s <= self.looked_at_s
        if is_news or (self._stirred and difference.has_moved(self._stirred.thumbnail, frame.thumbnail)):
            self._has_stirred, self._stirred = self._stirred is not None, frame
        if self._heads_stay and self.thumbnail is not None:
            self._heads_stay = heads.stay_put(self.found, self.thumbnail, before.thumbnail, frame.thumbnail)
        return [before, frame]

    def is_due(self, time_s: float, attention: Attention) -> bool:
        since_s = time_s - self.looked_at_s + 1e-6
        if attention is Attention.CONSTANT or self._is_unsettled:
            return since_s >= LOOK_EVERY_S
        if self._moved_at_s <= self.looked_at_s:
            return self._is_time_to_recheck(since_s)
        is_calm = attention is Attention.CALM and self._heads_stay and not self._is_in_doubt
        return since_s >= (CALM_LOOK_EVERY_S if is_calm else LOOK_EVERY_S)

    @property
    def is_at_rest(self) -> bool:
        """Nothing has moved for a while."""
        still_s = self._checked.time_s - self._stirred.time_s if self._checked and self._stirred else 0.0
        needed_s = _AT_REST_AFTER_S if self._has_stirred else _NEW_STREAM_AT_REST_AFTER_S
        return still_s >= needed_s and not self._is_unsettled

    @property
    def is_astir(self) -> bool:
        """A stream that has just begun is neither this nor at rest."""
        return self._has_stirred and not self.is_at_rest

    def find(self, frame: Frame, *, is_deciding: bool) -> list[Person]:
        """A picture that has not changed keeps its answer. Now and then, and once it comes to rest, all is redone."""
        if frame.source is not self._settled_on:  # The very same picture comes again when a camera has stopped.
            self._find_anew(frame, is_deciding=is_deciding)
        self.looked_at_s = frame.time_s
        self._heads_stay = any(person.confidence >= _SURE_CONFIDENCE for person in self.found)
        return self.found

    def _find_anew(self, frame: Frame, *, is_deciding: bool) -> None:
        time_s, has_moved = frame.time_s + 1e-6, self._has_moved(frame)
        # Kept patches go stale as others change, so they last longer in a room where nothing has moved.
        lasts_s = _AFRESH_EVERY_S if has_moved or self._moved_at_s > self._afresh_at_s else _STILL_AFRESH_EVERY_S
        is_stale = time_s - self._afresh_at_s >= (RECHECK_EVERY_S if is_deciding else lasts_s)
        afresh = is_stale or (self._is_unsettled and not has_moved)
        if afresh:
            self._request.memory.forget()
            self._afresh_at_s = frame.time_s
        if afresh or has_moved or self._is_time_to_recheck(time_s - self._found_at_s):
            self.found = self._detector.look(frame.image, self._request)
            self.thumbnail, self._found_at_s = frame.thumbnail, frame.time_s
            self._settled_on = frame.source if afresh else None
            self._is_patched = has_moved and not afresh

    def survey(self, frame: Frame) -> Survey | None:
        """Call this after `find`, whose work it shares."""
        return self._detector.survey(frame.image, self._request)

    def _is_time_to_recheck(self, since_s: float) -> bool:
        """While the room is at rest only keyframes come, and the next might be too late."""
        return since_s + self._next_frame_in_s >= RECHECK_EVERY_S

    def _has_moved(self, frame: Frame) -> bool:
        """Since the detector's last picture, so that slow movement adds up."""
        return self.thumbnail is None or difference.has_moved(self.thumbnail, frame.thumbnail)

    @property
    def _is_unsettled(self) -> bool:
        """Someone may or may not be down, by a look that redid only what had moved."""
        return self._is_patched and self._is_in_doubt

    @property
    def _is_in_doubt(self) -> bool:
        doubtful = (person for person in self.found if _DOUBT[0] < person.floor_score < _DOUBT[1])
        return any(all(person.box.iou(box) < _SAME_PERSON_IOU for box in self.alerted) for person in doubtful)
