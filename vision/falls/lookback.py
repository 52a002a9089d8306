"""Answers the decision's requests to look back. A fall is over between two looks, so the last frames are kept."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from vision.errors import ModelError
from vision.falls import decision
from vision.falls.observation import LookBack, Observation, Stance, Trail
from vision.falls.parameters import Parameters
from vision.falls.state import RoomState
from vision.media import pictures
from vision.media.frames import Frame
from vision.models.interface import LookRequest, PersonFinder
from vision.types import Box, Image, Person

# These two suit the detector, and say nothing about what a fall is.
_SIDE_PX = 480
_ZOOM_OUT = 1.25


class Past(Protocol):
    """The frames that can be looked back at: a camera's own, or a recording of what the detector saw in them."""

    @property
    def times_s(self) -> Sequence[float]: ...

    def people(self, time_s: float, around: Box) -> Sequence[Person]: ...


def region(around: Box, image: Image) -> Box:
    """The part of a kept frame that the detector is shown."""
    return pictures.surroundings(around, image, _ZOOM_OUT)


def kept_image(frame: Frame) -> Image:
    return frame.scaled(_SIDE_PX)


class KeptFrames:
    """A camera's last frames in which something moved."""

    def __init__(self, finder: PersonFinder, p: Parameters) -> None:
        self._finder, self._every_s = finder, p.look_back_every_s
        self._kept: deque[Frame] = deque(maxlen=round(p.look_back_s / p.look_back_every_s) + 1)
        self._request: LookRequest | None = None

    @property
    def times_s(self) -> list[float]:
        return [frame.time_s for frame in self._kept]

    def keep(self, frame: Frame) -> None:
        if not self._kept or frame.time_s - self._kept[-1].time_s >= self._every_s:
            self._kept.append(frame.for_keeping(_SIDE_PX))

    def people(self, time_s: float, around: Box) -> Sequence[Person]:
        image = kept_image(next(frame for frame in self._kept if frame.time_s == time_s))
        if self._request is None or self._request.region != region(around, image):
            self._request = LookRequest(region(around, image))
        return self._finder.look(image, self._request)

    def finish(self) -> None:
        """Frees what the detector remembered from one frame to the next."""
        self._request = None


def answer(request: LookBack, past: Past, now_s: float, p: Parameters) -> Trail:
    """The person in the kept frames: in each, whoever best fits the nearest stance that is already known."""
    since_s = now_s - p.look_back_s
    known = [stance for stance in request.trail if stance.time_s >= since_s] or [request.trail[-1]]
    lefts, tops, rights, bottoms = zip(*(stance.box for stance in known), strict=True)
    around, found = Box(min(lefts), min(tops), max(rights), max(bottoms)), []
    for time_s in past.times_s:
        nearest = min(known, key=lambda stance: abs(stance.time_s - time_s))
        if time_s < since_s or abs(nearest.time_s - time_s) < p.look_back_every_s / 2:
            continue
        try:
            people = [person for person in past.people(time_s, around) if person.confidence >= p.clear_confidence]
        except ModelError:
            break  # Raising here would hold up every alert in this look.
        best = max(people, key=lambda person: person.box.iou(nearest.box), default=None)
        if best and best.box.iou(nearest.box) > 0:
            found.append(Stance(time_s, best, nearest.aspect))
            known.append(found[-1])
    return tuple(found)


def decide(
    state: RoomState, observation: Observation, past: Past, p: Parameters
) -> tuple[RoomState, list[decision.Request]]:
    """Steps the decision, and looks back for it when it asks."""
    while True:
        after, requests = decision.step(state, observation, p)
        answers = {r.subject: answer(r, past, observation.time_s, p) for r in requests if isinstance(r, LookBack)}
        if not answers:
            return after, requests
        observation = replace(observation, looked_back={**observation.looked_back, **answers})
