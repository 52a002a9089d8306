"""Finds every person in a picture, with a box and a posture."""

import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vision import pictures
from vision.backbone import Backbone, open_session
from vision.types import WHOLE, Box, Image, Person

SHIPPED_HEADS = Path(__file__).parent / "weights" / "heads.onnx"
_MIN_CONFIDENCE = 0.12
_MAX_PEOPLE = 12
_DOUBT = (0.2, 0.85)
"""The floor scores that earn a closer look."""
_CLOSE_ZOOM_OUT = 2.1

Floats = NDArray[np.float32]


def decode(presence: Floats, corners: Floats, postures: Floats) -> list[Person]:
    """Each patch votes for a box and a posture. Votes for the same box make one person."""
    rows, columns = presence.shape
    y, x = np.nonzero(presence > _MIN_CONFIDENCE / 2)
    votes, postures = presence[y, x], postures[y, x]
    centres = np.stack([x, y, x, y], axis=1) + 0.5
    boxes = np.clip((centres + corners[y, x]) / (columns, rows, columns, rows), 0, 1)
    candidates = [Box(*box) for box in boxes.tolist()]
    people: list[Person] = []
    while votes.any() and votes.max() > _MIN_CONFIDENCE and len(people) < _MAX_PEOPLE:
        best = candidates[votes.argmax()]
        overlaps = np.array([best.iou(box) for box in candidates])
        weights = votes**2 * (overlaps > 0.45)
        person = Person(
            Box(*np.average(boxes, axis=0, weights=weights).tolist()),
            float(votes.max()),
            tuple(np.average(postures, axis=0, weights=weights).tolist()),
        )
        if not any(_part_of(person, other) for other in people):
            people.append(person)
        votes = votes * (overlaps <= 0.45)
    return people


def _part_of(weaker: Person, stronger: Person) -> bool:
    """Legs or a torso seen alone. Someone down in front of a standing helper is not a part."""
    overlap = max(weaker.box.share_in(stronger.box), stronger.box.share_in(weaker.box))
    return overlap > 0.6 and (weaker.posture is stronger.posture or weaker.confidence < 0.5)


def _reconsidered(first: Person, close: list[Person]) -> Person:
    """The mean of both looks. Finding nobody there halves the confidence."""
    second = max(close, key=lambda person: person.box.iou(first.box), default=None)
    if second is None or second.box.iou(first.box) < 0.25:
        return Person(first.box, first.confidence / 2, first.postures)
    postures = np.mean([first.postures, second.postures], axis=0)
    return Person(first.box, (first.confidence + second.confidence) / 2, tuple(postures.tolist()))


class Detector:
    """Holds no state between pictures, so threads and cameras can share one."""

    def __init__(self, heads: Path = SHIPPED_HEADS) -> None:
        self._heads = open_session(heads)
        self._backbone = Backbone()
        self.version = hashlib.sha256(heads.read_bytes()).hexdigest()[:12]

    def look(self, image: Image) -> list[Person]:
        """The whole picture, and then a closer look at the one person who is most in doubt."""
        people = self._find(image, WHOLE, *pictures.whole_size(image.shape[1], image.shape[0]))
        doubtful = [person for person in people if _DOUBT[0] < person.floor_score < _DOUBT[1]]
        if not doubtful:
            return people
        first = max(doubtful, key=lambda person: person.floor_score)
        region = pictures.surroundings(first.box, image, _CLOSE_ZOOM_OUT)
        close = self._find(image, region, pictures.CLOSE_PX, pictures.CLOSE_PX)
        return [_reconsidered(person, close) if person is first else person for person in people]

    def _find(self, image: Image, region: Box, width: int, height: int) -> list[Person]:
        picture = pictures.brighten(pictures.resize(pictures.cut(image, region), width, height))
        outputs = self._heads.run(None, {"features": self._backbone.features(picture)[None]})
        return [
            Person(person.box.placed_in(region), person.confidence, person.postures)
            for person in decode(*(output[0] for output in outputs))
        ]
