"""Finds every person in a picture, with a box, a posture and a skeleton."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vision.media import pictures
from vision.models.backbone import Backbone, open_session
from vision.models.interface import Answer, LookRequest, PersonFinder
from vision.models.keypoints import KeypointFinder
from vision.models.patch_memory import PatchMemory
from vision.skeleton import Skeleton
from vision.types import PATCH_PX, WHOLE, Box, Image, Person, Posture, Survey

SHIPPED_HEADS = Path(__file__).parent / "weights" / "heads.onnx"
SHIPPED_SURVEY = SHIPPED_HEADS.with_name("survey.onnx")
MIN_CONFIDENCE = 0.12
MAX_PEOPLE = 12
_DOUBT = (0.2, 0.85)
"""The floor scores that earn a closer look."""
_CLOSE_ZOOM_OUT = 2.1
_COARSE_PX = 11 * PATCH_PX
_POSE_ZOOM_OUT = 1.5
_POSED_FROM_CONFIDENCE = 0.3
_SAME_VOTE_IOU = 0.45
_UNMOVED_IOU = 0.85

Floats = NDArray[np.float32]


def decode(presence: Floats, corners: Floats, postures: Floats) -> list[Person]:
    """Each patch votes for a box and a posture. Votes for the same box make one person."""
    rows, columns = presence.shape
    y, x = np.nonzero(presence > MIN_CONFIDENCE / 2)
    votes, postures = presence[y, x], postures[y, x]
    centres = np.stack([x, y, x, y], axis=1) + 0.5
    boxes = np.clip((centres + corners[y, x]) / (columns, rows, columns, rows), 0, 1)
    areas = np.prod((boxes[:, 2:] - boxes[:, :2]).clip(0), axis=1)
    people: list[Person] = []
    while votes.any() and votes.max() > MIN_CONFIDENCE and len(people) < MAX_PEOPLE:
        best = votes.argmax()
        sides = np.minimum(boxes[:, 2:], boxes[best, 2:]) - np.maximum(boxes[:, :2], boxes[best, :2])
        shared = np.prod(sides.clip(0), axis=1)
        agrees = shared >= _SAME_VOTE_IOU * (areas + areas[best] - shared)
        weights = votes.astype(float) ** 2 * agrees
        weights /= weights.sum()
        person = Person(Box(*(weights @ boxes).tolist()), float(votes[best]), tuple((weights @ postures).tolist()))
        if not any(_part_of(person, other) for other in people):
            people.append(person)
        votes = votes * ~agrees
    return people


def _part_of(weaker: Person, stronger: Person) -> bool:
    """Legs or a torso seen alone. Someone down in front of a standing helper is not a part."""
    overlap = max(weaker.box.share_in(stronger.box), stronger.box.share_in(weaker.box))
    return overlap > 0.6 and (weaker.posture is stronger.posture or weaker.confidence < 0.5)


def _prepared(image: Image, region: Box, width: int, height: int) -> Image:
    return pictures.brighten(pictures.resize(pictures.cut(image, region), width, height))


class _View(NamedTuple):
    """A region of a frame, as the backbone saw it."""

    region: Box
    picture: Image
    features: Floats


class Detector(PersonFinder):
    """Holds no state between pictures, so threads and cameras can share one."""

    def __init__(self, heads: Path = SHIPPED_HEADS, backbone: Backbone | None = None) -> None:
        self._heads = open_session(heads)
        self._survey = open_session(SHIPPED_SURVEY)
        self._backbone = backbone or Backbone()
        self._keypoints = KeypointFinder()
        self.version = hashlib.sha256(heads.read_bytes()).hexdigest()[:12]

    def look(self, image: Image, request: LookRequest | None = None) -> list[Person]:
        """The whole picture, and then a closer look at the one person who is most in doubt.

        Whoever is in a part of the picture that has not changed keeps the answer from before.
        """
        region, before = (request.region, request.answers.get(self._heads)) if request else (WHOLE, None)
        size_px = pictures.whole_size(*image.shape[1::-1]) if region == WHOLE else (_COARSE_PX, _COARSE_PX)
        view = self._view(image, region, size_px, request.memory if request else None)

        def is_unchanged(box: Box) -> bool:
            return bool(request and before and request.memory.is_unchanged(box.seen_from(region), before.picture))

        if before and is_unchanged(region):
            return before.finished
        found = self._find(view)
        doubtful = [person for person in found if _DOUBT[0] < person.floor_score < _DOUBT[1] and region == WHOLE]
        first = max(doubtful, key=lambda person: person.floor_score, default=None)

        def finish(person: Person) -> Person:
            for then, finished in zip(before.found, before.finished, strict=True) if before else ():
                had_as_much = person is not first or finished.confidence != then.confidence
                if had_as_much and then.box.iou(person.box) >= _UNMOVED_IOU and is_unchanged(then.box):
                    return finished
            return self._reconsidered(person, view, image) if person is first else self._posed(person, view)

        people = [finish(person) for person in found]
        if request:
            request.answers[self._heads] = Answer(request.memory.pictures, found, people)
        return people

    def survey(self, image: Image, request: LookRequest | None = None) -> Survey:
        view = self._view(image, WHOLE, pictures.whole_size(*image.shape[1::-1]), request.memory if request else None)
        return Survey(*(output[0] for output in self._survey.run(None, {"features": view.features[None]})))

    def floor_evidence(self, image: Image, box: Box) -> float:
        """These heads' strongest vote for someone on the floor there, even if it is too faint to make a person."""
        picture = _prepared(image, WHOLE, *pictures.whole_size(*image.shape[1::-1]))
        presence, _, postures = self._heads.run(None, {"features": self._backbone.features(picture)[None]})
        votes = presence[0] * postures[0, ..., Posture.ON_FLOOR]
        left, top, right, bottom = box.pixels(votes)
        return float(votes[top : bottom + 1, left : right + 1].max(initial=0.0))

    def pose(self, image: Image, box: Box) -> Skeleton:
        """For a box that came from elsewhere. The people from `look` already have their skeletons."""
        region = pictures.surroundings(box, image, _POSE_ZOOM_OUT)
        height_px, width_px = pictures.cut(image, region).shape[:2]
        size = (
            max(round(_COARSE_PX / PATCH_PX * px / max(width_px, height_px)), 1) * PATCH_PX
            for px in (width_px, height_px)
        )
        picture = _prepared(image, region, *size)
        return self._keypoints.find(picture, self._backbone.features(picture), box.seen_from(region), region)

    def _view(self, image: Image, region: Box, size_px: tuple[int, int], memory: PatchMemory | None = None) -> _View:
        picture = _prepared(image, region, *size_px)
        return _View(region, picture, self._backbone.features(picture, memory))

    def _find(self, view: _View) -> list[Person]:
        people = decode(*(output[0] for output in self._heads.run(None, {"features": view.features[None]})))
        return [replace(person, box=person.box.placed_in(view.region)) for person in people]

    def _posed(self, person: Person, view: _View) -> Person:
        if person.confidence < _POSED_FROM_CONFIDENCE:
            return person
        box = person.box.seen_from(view.region)
        return replace(person, skeleton=self._keypoints.find(view.picture, view.features, box, view.region))

    def _reconsidered(self, first: Person, whole: _View, image: Image) -> Person:
        """The mean of this look and a closer one. Finding nobody there halves the confidence."""
        region = pictures.surroundings(first.box, image, _CLOSE_ZOOM_OUT)
        close = self._view(image, region, (pictures.CLOSE_PX, pictures.CLOSE_PX))
        second = max(self._find(close), key=lambda person: person.box.iou(first.box), default=None)
        if second is None or second.box.iou(first.box) < 0.25:
            return replace(self._posed(first, whole), confidence=first.confidence / 2)
        postures = np.mean([first.postures, second.postures], axis=0)
        confidence = (first.confidence + second.confidence) / 2
        return Person(first.box, confidence, tuple(postures.tolist()), self._posed(second, close).skeleton)
