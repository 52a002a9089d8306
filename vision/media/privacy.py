"""Turns a camera's picture into what may be shown or stored. Nothing leaves the server without it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import cv2
import numpy as np

from vision import skeleton
from vision.media import alignment, pictures
from vision.room.zones import Zone
from vision.types import Image, Person, Posture

_SIDE_PX = 640
_BLUR_CELLS, _ENOUGH_TO_BLUR_PX = 20, 160
_PAPER, _INK, _ALARM = (232, 236, 235), (15, 94, 90), (190, 30, 45)
# Each posture as strokes in a unit square. The first stroke starts at the head.
_SYMBOLS = {
    Posture.UPRIGHT: (
        ((0.5, 0.1), (0.5, 0.55), (0.38, 0.97)),
        ((0.5, 0.55), (0.62, 0.97)),
        ((0.3, 0.52), (0.5, 0.27), (0.7, 0.52)),
    ),
    Posture.SEATED: (((0.36, 0.14), (0.36, 0.62), (0.7, 0.62), (0.7, 0.97)), ((0.36, 0.34), (0.62, 0.48))),
    Posture.ON_FURNITURE: (((0.12, 0.45), (0.95, 0.48)), ((0.03, 0.85), (0.03, 0.64), (0.97, 0.64), (0.97, 0.85))),
    Posture.ON_FLOOR: (((0.1, 0.58), (0.55, 0.62), (0.72, 0.48), (0.95, 0.64)), ((0.28, 0.6), (0.42, 0.42))),
}


class Mode(StrEnum):
    """How people are shown, from the most revealing to the least."""

    FULL = "full"
    BLURRED = "blurred"
    FIGURE = "figure"


def strictest(*modes: str) -> Mode:
    return max(map(Mode, modes), key=list(Mode).index)


def most_revealing(*modes: str) -> Mode:
    return min(map(Mode, modes), key=list(Mode).index)


def _draw_symbol(image: Image, person: Person, colour: tuple[int, int, int]) -> None:
    left, top, right, bottom = person.box.pixels(image)
    side = max(right - left, bottom - top, 40)
    origin = np.array([left + right - side, top + bottom - side]) / 2
    strokes = [np.round(origin + np.array(stroke) * side).astype(np.int32) for stroke in _SYMBOLS[person.posture]]
    cv2.polylines(image, strokes, False, colour, max(side // 14, 2), cv2.LINE_AA)
    cv2.circle(image, strokes[0][0].tolist(), side // 10, colour, cv2.FILLED, cv2.LINE_AA)


def _draw_skeleton(image: Image, person: Person, colour: tuple[int, int, int]) -> bool:
    """False, with nothing drawn, unless the whole trunk was found."""
    if person.skeleton is None:
        return False
    points = person.skeleton.scaled(*image.shape[1::-1])
    trunk = points[[*skeleton.SHOULDERS, *reversed(skeleton.HIPS)]]
    if np.isnan(trunk).any():
        return False
    left, top, right, bottom = person.box.pixels(image)
    side = max(right - left, bottom - top, 40)
    outline = cv2.convexHull(trunk.round().astype(np.int32))
    strokes = person.skeleton.bones(*image.shape[1::-1])
    cv2.fillConvexPoly(image, outline, colour, cv2.LINE_AA)
    cv2.polylines(image, strokes, False, colour, max(side // 20, 2), cv2.LINE_AA)
    neck, head = skeleton.middle(points, skeleton.SHOULDERS), skeleton.middle(points, skeleton.GROUPS["head"])
    # A face that is turned away is not found, or is put somewhere on the body.
    if not side / 12 < np.linalg.norm(head - neck) < side / 4:
        head = neck + 0.4 * skeleton.trunk(points)
    cv2.circle(image, head.round().astype(int).tolist(), side // 13, colour, cv2.FILLED, cv2.LINE_AA)
    return True


def _draw_figure(image: Image, person: Person) -> None:
    """Someone in bed keeps the symbol: a skeleton shows no bed, and under a duvet it is a guess."""
    colour = _ALARM if person.posture is Posture.ON_FLOOR else _INK
    if person.posture is Posture.ON_FURNITURE or not _draw_skeleton(image, person, colour):
        _draw_symbol(image, person, colour)


def _blurred(tiny: Image, width: int, height: int) -> Image:
    softened = cv2.blur(pictures.resize(tiny, max(width // 4, 1), max(height // 4, 1)), (5, 5))
    return pictures.resize(np.asarray(softened, np.uint8), width, height)


def _outlines(image: Image) -> Image:
    grey = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (0, 0), 4)
    return np.where(cv2.Canny(grey, 8, 20)[..., None], _INK, _PAPER).astype(np.uint8)


class Reduced(NamedTuple):
    """As much of a picture as its privacy lets anyone see."""

    pixels: Image
    """When blurred, a tiny picture, so that the detail is gone and not merely smeared. For figures, a dot of paper."""
    size_px: tuple[int, int]
    """At which it is shown."""


@dataclass(frozen=True)
class Privacy:
    """What may be shown of one camera's pictures: how people appear, and which areas are blacked out."""

    mode: Mode = Mode.FIGURE
    masks: tuple[Zone, ...] = ()
    view: bytes | None = None
    """The outline of the picture that the masks were drawn on. Empty if unknown, and None to take it on trust."""
    turns: int = 0
    """The quarter turns that take the picture on which the masks were drawn to the pictures that are given here."""

    @property
    def placed_masks(self) -> list[Zone]:
        """Where the masks lie in the pictures that are given here."""
        return [mask.turned(self.turns) for mask in self.masks]

    def for_picture(self, image: Image) -> "Privacy":
        """A mask hides nothing once the camera has been knocked, so a picture that does not line up gets figures."""
        if self.view is None or not self.masks or self.mode is Mode.FIGURE:
            return self
        lines_up = alignment.lines_up(self.view, image, self.turns)
        return replace(self, mode=self.mode if lines_up else Mode.FIGURE, view=None)

    def masked(self, image: Image) -> Image:
        """Paints over the image that it is given."""
        for mask in self.placed_masks:
            mask.fill(image, 0, margin=alignment.SLIP)
        return image

    @property
    def needed_px(self) -> int:
        """A picture with a longer side than this would be rendered no better."""
        is_detailed = self.mode is Mode.FULL or (self.mode is Mode.BLURRED and self.masks)
        return _SIDE_PX if is_detailed else _ENOUGH_TO_BLUR_PX

    def _prepared(self, image: Image, side_px: int = _SIDE_PX) -> Image:
        """Masked before any scaling or blurring could smear the hidden pixels out of the mask."""
        masked = pictures.brighten(self.masked(image.copy())) if self.masks else pictures.brighten(image)
        return pictures.resize(masked, *pictures.fitted_size(image.shape[1], image.shape[0], side_px))

    def reduce(self, image: Image) -> Reduced:
        """The first half of `render`, after which nothing private is left. It is the cheap half."""
        mode, size_px = self.for_picture(image).mode, pictures.fitted_size(image.shape[1], image.shape[0], _SIDE_PX)
        if mode is Mode.FIGURE:
            return Reduced(np.array([[_PAPER]], np.uint8), size_px)
        return Reduced(self._prepared(image, _SIDE_PX if mode is Mode.FULL else _BLUR_CELLS), size_px)

    def draw(self, reduced: Reduced, people: Iterable[Person]) -> Image:
        """The second half. It may paint over what it is given."""
        shown = reduced.pixels
        if shown.shape[1::-1] != reduced.size_px:
            shown = _blurred(shown, *reduced.size_px)
            for person in people:
                _draw_figure(shown, person)
        return self.masked(shown)

    def render(self, image: Image, people: Iterable[Person]) -> Image:
        """Returns the copy of a picture that may be stored or shown."""
        return self.draw(self.reduce(image), people)

    def render_room(self, image: Image, people: Sequence[Person]) -> Image:
        """For drawing zones: the room, or only its outlines, with these people covered up."""
        shown = self._prepared(image)
        shown = shown if self.for_picture(image).mode is Mode.FULL else _outlines(shown)
        for person in people:
            left, top, right, bottom = person.box.pixels(shown)
            margin = max(right - left, bottom - top) // 8
            cv2.rectangle(shown, (left - margin, top - margin), (right + margin, bottom + margin), _PAPER, cv2.FILLED)
        for person in people:
            _draw_figure(shown, person)
        return self.masked(shown)
