"""How training pictures are made from the sources, and how many of each kind."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from numpy.random import Generator

from vision import pictures
from vision.errors import DataError
from vision.render.stills import Still, still
from vision.training import cutouts, framing, lighting
from vision.training.cutouts import Cutout
from vision.training.labels import ANY, ON_FLOOR, ON_FURNITURE, UPRIGHT_OR_SEATED, Label, Postures, Sample, View
from vision.types import WHOLE, Box, Image

# Raise this when a change here, in the augmentations or in the renderer alters the pictures.
VERSION = 1
_WIDE = pictures.whole_size(4, 3)
_CUTOUT_TRIES = 500
_CLOSE = (pictures.CLOSE_PX, pictures.CLOSE_PX)
_PHOTO_SHARES = {"fallen": 0.36, "people": 0.25, "coco": 0.14, "sports": 0.13, "rooms": 0.08, "pets": 0.04}


@dataclass(frozen=True)
class Studio:
    rng: Generator
    sources: Mapping[str, Sequence[Sample]]

    def pick(self, source: str) -> View:
        sample = self.sources[source][int(self.rng.integers(len(self.sources[source])))]
        return View(pictures.from_jpeg(sample.jpeg), sample.labels)

    def photo(self) -> View:
        return self.pick(self.rng.choice(list(_PHOTO_SHARES), p=list(_PHOTO_SHARES.values())))

    def room(self) -> Image:
        return self.pick("rooms").image

    def render(self, **options: bool) -> Still:
        photos = [self.room() for _ in range(3)] if self.rng.random() < 0.4 else []
        return still(self.rng, _WIDE, photos, **options)

    def cutout(self, sources: Sequence[str], postures: Postures, aspects: tuple[float, float]) -> Cutout:
        """Of someone who is clear of other people, with a width over height in this range."""
        for _ in range(_CUTOUT_TRIES):
            view = self.pick(self.rng.choice(sources))
            if not view.labels or not (main := view.labels[0]).certain or not main.postures <= postures:
                continue
            left, top, right, bottom = main.box.pixels(view.image)
            is_alone = not any(main.box.iou(other.box) > 0.03 for other in view.labels[1:] if other.box != WHOLE)
            is_fit = (
                max(right - left, bottom - top) > 80 and aspects[0] < (right - left) / max(bottom - top, 1) < aspects[1]
            )
            if is_alone and is_fit and (cutout := cutouts.cut_out(view.image, main.box)):
                return cutout
        raise DataError(f"No figure could be cut out of the photos in: {', '.join(sources)}.")

    def thing(self) -> Cutout:
        for _ in range(_CUTOUT_TRIES):
            view, (x, y) = self.pick(self.rng.choice(["coco", "coco", "rooms", "pets"])), self.rng.uniform(0.06, 0.3, 2)
            if not view.labels and (cutout := cutouts.cut_out(view.image, Box(x, y, x + 0.64, y + 0.64), whole=False)):
                return cutout
        raise DataError("Nothing could be cut out of the photos without people.")

    def close_up(self, view: View) -> View:
        return framing.frame(self.rng, view, *_CLOSE, zoom_out=self.rng.uniform(1.3, 2.8))

    def finish(self, view: View) -> View:
        if self.rng.random() < 0.5:
            view = framing.flip(view)
        if self.rng.random() < 0.2:
            view = framing.occlude(self.rng, view, self.room())
        image = lighting.degrade(self.rng, lighting.relight(self.rng, view.image))
        return View(pictures.brighten(image), view.labels)


def _labelled(scene: Still) -> View:
    labels = (Label(box, ANY if p is None else frozenset({p}), p is not None) for box, p in scene.figures)
    return View(scene.image, tuple(labels))


def _rendered(studio: Studio) -> Iterator[View]:
    view = _labelled(studio.render())
    yield view
    yield studio.close_up(view)


def _cluttered(studio: Studio) -> Iterator[View]:
    yield _labelled(studio.render(cluttered=True))


def _lying_cutouts(studio: Studio) -> Iterator[View]:
    scene = studio.render(lying=True)
    if not scene.figures or (posture := scene.figures[0][1]) is None:
        return
    guide = scene.figures[0][0]
    for _ in range(2):
        cutout = studio.cutout(["fallen", "fallen", "bedrooms"], ON_FLOOR | ON_FURNITURE, (1.5, 5))
        natural = guide.width * _WIDE[0] / cutout.aspect / _WIDE[1]
        # No taller than a body could be there: squashed a little, and then shrunk.
        height = min(natural, guide.height * 1.25)
        half_width = guide.width / 2 * min(height / natural / 0.75, 1)
        bottom = min(guide.bottom, guide.centre[1] + height / 2)
        box = Box(guide.centre[0] - half_width, bottom - height, guide.centre[0] + half_width, bottom)
        image = cutouts.place(scene.empty, cutout, box, studio.rng.uniform(0.6, 1.1))
        yield View(image, (Label(box.intersection(WHOLE), frozenset({posture})),))


def _near_the_lens(studio: Studio) -> Iterator[View]:
    """Head and shoulders at the bottom edge, which are low in the picture but not on the floor."""
    rng, image, labels = studio.rng, pictures.resize(studio.room(), *_WIDE), []
    for x in (rng.uniform(0.1, 0.35), rng.uniform(0.65, 0.9)):
        cutout = studio.cutout(["coco", "people", "sports"], UPRIGHT_OR_SEATED, (0.25, 1))
        width = rng.uniform(0.14, 0.36)
        height = width * _WIDE[0] / cutout.aspect / _WIDE[1]
        top = 1 - min(height * rng.uniform(0.2, 0.6), 0.7)
        box = Box(x - width / 2, top, x + width / 2, top + height)
        image = cutouts.place(image, cutout, box, rng.uniform(0.3, 1.1))
        labels.append(Label(box.intersection(WHOLE), UPRIGHT_OR_SEATED))
    yield View(image, tuple(labels))


def _things(studio: Studio) -> Iterator[View]:
    """Pets, objects and scraps of rooms, lying about. They also show that being pasted in means nothing."""
    rng = studio.rng
    image = pictures.resize(studio.room(), *_WIDE) if rng.random() < 0.7 else studio.render().empty
    for _ in range(3):
        cutout, (x, y) = studio.thing(), rng.uniform((0, 0.55), (1, 1))
        width = rng.uniform(0.14, 0.35) * min(cutout.aspect, 1.3)
        height = width * _WIDE[0] / cutout.aspect / _WIDE[1]
        box = Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
        image = cutouts.place(image, cutout, box, rng.uniform(0.25, 1.1))
    yield View(image, ())


def _bedrooms(studio: Studio) -> Iterator[View]:
    rng = studio.rng
    if rng.random() < 0.65:
        yield framing.frame(rng, studio.pick("bedrooms"), *_WIDE, zoom_out=rng.uniform(1.5, 5))
    else:
        yield framing.mosaic(rng, [studio.pick("bedrooms"), *(studio.photo() for _ in range(3))], *_WIDE)
    yield studio.close_up(studio.pick("bedrooms"))


def _photos(studio: Studio) -> Iterator[View]:
    yield framing.frame(studio.rng, studio.photo(), *_WIDE, zoom_out=studio.rng.uniform(2, 6))
    yield studio.close_up(studio.photo())
    yield studio.close_up(studio.photo())


def _collages(studio: Studio) -> Iterator[View]:
    yield framing.mosaic(studio.rng, [studio.photo() for _ in range(4)], *_WIDE)
    yield framing.inset(studio.rng, studio.room(), [studio.photo(), studio.photo()], *_WIDE)


def _empty_rooms(studio: Studio) -> Iterator[View]:
    yield framing.crop(studio.pick("rooms"), WHOLE, *_WIDE)
    yield studio.close_up(studio.pick("rooms"))


@dataclass(frozen=True)
class Recipe:
    make: Callable[[Studio], Iterator[View]]
    rounds: int


RECIPES = {
    "rendered": Recipe(_rendered, 4000),
    "bedrooms": Recipe(_bedrooms, 1200),
    "photos": Recipe(_photos, 2000),
    "collages": Recipe(_collages, 1800),
    "empty-rooms": Recipe(_empty_rooms, 600),
    "cluttered": Recipe(_cluttered, 1000),
    "lying-cutouts": Recipe(_lying_cutouts, 1100),
    "near-the-lens": Recipe(_near_the_lens, 400),
    "things": Recipe(_things, 700),
}
