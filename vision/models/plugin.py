"""The contract through which a user's own ONNX detector finds people. docs/own-models.md describes it."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from core import translation
from core.translation import gettext as _
from vision.errors import ModelError
from vision.media import pictures
from vision.models.backbone import DamagedError, open_session
from vision.models.detector import MAX_PEOPLE, MIN_CONFIDENCE, Detector
from vision.models.interface import LookRequest
from vision.types import WHOLE, Box, Image, Person, Posture

MAX_BYTES = 500_000_000
_SIDES_PX = range(32, 2049)
_MAX_CANDIDATES = 100_000
_BORDER_GREY = 114
_POSED_FROM_CONFIDENCE = 0.3
_MAX_POSED = 4
_SAME_PERSON_IOU = 0.6
_BOX_REACH = 4.0
"""A box given in fractions never reaches this value, and one given in pixels always does."""
_ROUNDING = 1e-3
_MIN_AREA = 5e-5
"""A few pixels. A smaller box may leave none to look for keypoints in."""

Floats = NDArray[np.float32]


class ContractError(ModelError):
    """The message says what is wrong with the detector, and what it should be."""


def _open(path: Path) -> onnxruntime.InferenceSession:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise ContractError(_("The detector is larger than %(megabytes)s MB.") % {"megabytes": MAX_BYTES // 1_000_000})
    try:
        return open_session(path)
    except DamagedError as error:
        raise ContractError(
            _("The detector is not an ONNX file with its weights inside that ONNX Runtime can load: %(cause)s")
            % {"cause": error.__cause__}
        ) from error


def _input_size(session: onnxruntime.InferenceSession) -> tuple[int, int]:
    inputs, outputs = ([port.name for port in ports] for ports in (session.get_inputs(), session.get_outputs()))
    if inputs != ["image"]:
        raise ContractError(
            _("The detector must have one input, named 'image'. It has %(inputs)s.") % {"inputs": inputs}
        )
    if not {"boxes", "scores"} <= set(outputs):
        raise ContractError(
            _("The detector must have outputs named 'boxes' and 'scores'. It has %(outputs)s.") % {"outputs": outputs}
        )
    image = session.get_inputs()[0]
    if image.type != "tensor(float)":
        raise ContractError(_("The detector's 'image' must be float32. It is %(image)s.") % {"image": image.type})
    if len(image.shape) != 4 or image.shape[1] != 3 or not all(side in _SIDES_PX for side in image.shape[2:]):
        raise ContractError(
            _(
                "The detector's 'image' must have the shape [1, 3, height, width], with fixed sides of "
                "%(least)s to %(most)s pixels. It has %(shape)s."
            )
            % {"least": _SIDES_PX[0], "most": _SIDES_PX[-1], "shape": image.shape}
        )
    return image.shape[3], image.shape[2]


def _letterboxed(image: Image, width: int, height: int) -> tuple[Floats, Box]:
    """The input, and where the picture lies in it."""
    scale = min(width / image.shape[1], height / image.shape[0])
    columns, rows = max(round(image.shape[1] * scale), 1), max(round(image.shape[0] * scale), 1)
    left, top = (width - columns) // 2, (height - rows) // 2
    framed = np.full((height, width, 3), _BORDER_GREY, np.uint8)
    framed[top : top + rows, left : left + columns] = pictures.resize(image, columns, rows)
    place = Box(left / width, top / height, (left + columns) / width, (top + rows) / height)
    return np.ascontiguousarray(framed.transpose(2, 0, 1)[None], np.float32) / np.float32(255), place


def _check_shapes(boxes: Floats, scores: Floats) -> None:
    for name, output in (("boxes", boxes), ("scores", scores)):
        if not isinstance(output, np.ndarray) or output.dtype != np.float32:
            raise ContractError(_("The detector's '%(name)s' must be a float32 tensor.") % {"name": name})
    if boxes.ndim != 3 or boxes.shape[::2] != (1, 4) or boxes.shape[1] > _MAX_CANDIDATES:
        raise ContractError(
            _(
                "The detector's 'boxes' must have the shape [1, N, 4], with N up to %(max_candidates)s. It "
                "has %(shape)s."
            )
            % {"max_candidates": translation.number(_MAX_CANDIDATES), "shape": list(boxes.shape)}
        )
    if scores.shape != (1, boxes.shape[1], len(Posture)):
        raise ContractError(
            _("The detector's 'scores' must have the shape %(wanted)s: for each box, %(postures)s. It has %(shape)s.")
            % {
                "wanted": [1, boxes.shape[1], len(Posture)],
                "postures": ", ".join(posture.label for posture in Posture),
                "shape": list(scores.shape),
            }
        )


def _check_values(boxes: Floats, scores: Floats) -> None:
    if not (np.isfinite(boxes).all() and np.isfinite(scores).all()):
        raise ContractError(_("The detector gave values that are not numbers."))
    if (scores < -_ROUNDING).any() or (scores > 1 + _ROUNDING).any():
        raise ContractError(_("The detector's 'scores' must be probabilities from 0 to 1, not logits or percentages."))
    if (np.abs(boxes) > _BOX_REACH).any():
        raise ContractError(_("The detector's 'boxes' must be fractions of the input's width and height, not pixels."))
    if boxes.size and (boxes[..., 2:] < boxes[..., :2]).any(axis=-1).mean() > 0.25:
        raise ContractError(_("The detector's 'boxes' must be left, top, right and bottom, not a centre and a size."))


def _people(boxes: Floats, scores: Floats, place: Box) -> list[Person]:
    """The strongest first. Boxes of one posture that overlap are one person; a helper over a body is another."""
    totals = scores.sum(axis=1)
    people: list[Person] = []
    for index in np.argsort(-totals, kind="stable").tolist():
        if totals[index] <= MIN_CONFIDENCE or len(people) == MAX_PEOPLE:
            break
        box = Box(*boxes[index].tolist()).seen_from(place).intersection(WHOLE)
        person = Person(box, min(float(totals[index]), 1.0), tuple((scores[index] / totals[index]).tolist()))
        if box.area >= _MIN_AREA and not any(_is_echo(person, stronger) for stronger in people):
            people.append(person)
    return people


def _is_echo(weaker: Person, stronger: Person) -> bool:
    overlaps = weaker.box.iou(stronger.box) > _SAME_PERSON_IOU
    return overlaps and (weaker.posture is stronger.posture or weaker.confidence < 0.5)


class Plugin:
    """A file that keeps to the contract, as far as one trial picture shows. Every answer is checked again."""

    def __init__(self, path: Path) -> None:
        self._session = _open(path)
        self._size_px = _input_size(self._session)
        with path.open("rb") as file:
            self.version = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        self.find(np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8))

    def find(self, image: Image) -> list[Person]:
        framed, place = _letterboxed(image, *self._size_px)
        try:
            boxes, scores = self._session.run(["boxes", "scores"], {"image": framed})
        except Exception as error:  # ONNX Runtime's errors derive from Exception alone.
            raise ContractError(_("The detector failed on a picture: %(error)s") % {"error": error}) from error
        _check_shapes(boxes, scores)
        _check_values(boxes, scores)
        return _people(boxes[0], scores[0].clip(0, 1), place)


class PluggedDetector(Detector):
    """The user's boxes and postures, with the built-in keypoints."""

    def __init__(self, path: Path) -> None:
        self._plugin = Plugin(path)
        super().__init__()
        self.shipped_version, self.version = self.version, self._plugin.version

    def look(self, image: Image, request: LookRequest | None = None) -> list[Person]:
        """Always at the whole picture: a fixed input costs the same whatever it shows."""
        return [
            replace(person, skeleton=self.pose(image, person.box))
            if rank < _MAX_POSED and person.confidence >= _POSED_FROM_CONFIDENCE
            else person
            for rank, person in enumerate(self._plugin.find(image))
        ]
