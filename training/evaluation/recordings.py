"""What the detector saw in a clip, kept on disk so that the fall decision can be run again without the pixels.

A recording holds the looks that the pipeline took, and what each look back found. Changed rules may look back at
something that was not recorded. Only that is then worked out from the pixels, and added.
"""

import base64
import gzip
import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core import files
from vision.falls import lookback
from vision.falls.observation import Observation, Stance
from vision.media.frames import Frame
from vision.models.interface import LookRequest, PersonFinder
from vision.motion.gate import Attention
from vision.pipeline import Pipeline
from vision.skeleton import Skeleton
from vision.types import Box, Person

VERSION = 2
_SAME_REGION_IOU = 0.5


@dataclass(frozen=True)
class RecordedLook:
    observation: Observation
    is_for_motion: bool
    """The motion gate wanted this look even if nobody was being decided about."""
    kept_s: Sequence[float]
    """The times of the frames that could be looked back at."""


@dataclass
class Recording:
    looks: list[RecordedLook] = field(default_factory=list)
    looked_back: dict[float, list[tuple[Box, Sequence[Person]]]] = field(default_factory=dict)
    """For a frame's time, each region of it that the detector was shown, and who was there."""
    size_px: tuple[int, int] = (0, 0)
    """The height and width of a kept frame."""
    end_s: float = 0.0

    def region(self, around: Box) -> Box:
        return lookback.region(around, np.broadcast_to(np.uint8(0), self.size_px))

    def recall(self, time_s: float, region: Box) -> Sequence[Person] | None:
        """What was found in the most similar region of that frame, if any was similar."""
        best = max(self.looked_back.get(time_s, ()), key=lambda each: each[0].iou(region), default=None)
        return best[1] if best and best[0].iou(region) >= _SAME_REGION_IOU else None


class _NotedFrames(lookback.KeptFrames):
    recording: Recording

    def people(self, time_s: float, around: Box) -> Sequence[Person]:
        people = super().people(time_s, around)
        self.recording.looked_back.setdefault(time_s, []).append((self.recording.region(around), people))
        return people


class _Recorder(Pipeline):
    def __init__(self, detector: PersonFinder) -> None:
        super().__init__(detector)
        self._past = _NotedFrames(detector, self._parameters)
        self.recording = self._past.recording = Recording()

    def _observe(self, frame: Frame, *, blind: bool) -> Observation:
        is_for_motion = self._gate.is_due(frame.time_s, Attention.CLOSE)
        observation = super()._observe(frame, blind=blind)
        self.recording.looks.append(RecordedLook(observation, is_for_motion, self._past.times_s))
        height, width = lookback.kept_image(frame).shape[:2]
        self.recording.size_px = height, width
        return observation


def record(frames: Iterable[Frame], detector: PersonFinder) -> Recording:
    """Runs the real pipeline over the frames, and notes what it saw."""
    recorder = _Recorder(detector)
    for frame in frames:
        recorder.step(frame)
        recorder.recording.end_s = frame.time_s
    return recorder.recording


class RecordedPast:
    """Answers looks back from a recording. `frames` and `detector` are called only for what it lacks."""

    def __init__(
        self, recording: Recording, frames: Callable[[], Iterable[Frame]], detector: Callable[[], PersonFinder]
    ) -> None:
        self.times_s: Sequence[float] = ()
        self.has_added = False
        self._recording, self._frames, self._detector = recording, frames, detector
        self._decoded: dict[float, Frame] = {}

    def people(self, time_s: float, around: Box) -> Sequence[Person]:
        region = self._recording.region(around)
        people = self._recording.recall(time_s, region)
        if people is None:
            people = self._detector().look(lookback.kept_image(self._frame(time_s)), LookRequest(region))
            self._recording.looked_back.setdefault(time_s, []).append((region, people))
            self.has_added = True
        return people

    def _frame(self, time_s: float) -> Frame:
        if time_s not in self._decoded:
            self._decoded = {}
            for frame in self._frames():
                if frame.time_s > self.times_s[-1]:
                    break
                if frame.time_s in self.times_s:
                    self._decoded[frame.time_s] = frame
        return self._decoded[time_s]


def _person_fields(person: Person) -> list[Any]:
    skeleton = person.skeleton and (person.skeleton.points, person.skeleton.lying)
    return [person.box, person.confidence, person.postures, skeleton]


def _person(fields: list[Any]) -> Person:
    box, confidence, postures, joints = fields
    skeleton = joints and Skeleton(tuple(point and tuple(point) for point in joints[0]), joints[1])
    return Person(Box(*box), confidence, tuple(postures), skeleton)


def _bits(mask: NDArray[np.bool_]) -> str:
    return base64.b64encode(np.packbits(mask).tobytes()).decode()


def _look_fields(look: RecordedLook) -> dict[str, Any]:
    observation, changed = look.observation, look.observation.changed
    return {
        "time_s": observation.time_s,
        "stances": [(_person_fields(stance.person), stance.aspect) for stance in observation.stances],
        "still_until_s": max(observation.still_until_s, -1),
        "changed": None if changed is None else (changed.shape, _bits(changed)),
        "is_for_motion": bool(look.is_for_motion),
        "kept_s": look.kept_s,
    }


def _look(fields: dict[str, Any]) -> RecordedLook:
    time_s, changed = fields["time_s"], None
    if fields["changed"]:
        shape, bits = fields["changed"]
        unpacked = np.unpackbits(np.frombuffer(base64.b64decode(bits), np.uint8), count=math.prod(shape))
        changed = unpacked.reshape(shape).view(np.bool_)
    stances = [Stance(time_s, _person(person), aspect) for person, aspect in fields["stances"]]
    observation = Observation(time_s, stances, fields["still_until_s"], changed)
    return RecordedLook(observation, fields["is_for_motion"], fields["kept_s"])


def save(recording: Recording, path: Path) -> None:
    fields = {
        "looks": [_look_fields(look) for look in recording.looks],
        "looked_back": [
            (time_s, region, [_person_fields(person) for person in people])
            for time_s, regions in recording.looked_back.items()
            for region, people in regions
        ],
        "size_px": recording.size_px,
        "end_s": recording.end_s,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with files.atomic(path) as draft:
        draft.write_bytes(gzip.compress(json.dumps(fields, default=float).encode(), compresslevel=1))


def load(path: Path) -> Recording:
    fields = json.loads(gzip.decompress(path.read_bytes()))
    height, width = fields["size_px"]
    recording = Recording([_look(look) for look in fields["looks"]], {}, (height, width), fields["end_s"])
    for time_s, region, people in fields["looked_back"]:
        recording.looked_back.setdefault(time_s, []).append((Box(*region), [_person(each) for each in people]))
    return recording
