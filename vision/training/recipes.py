"""How training pictures are made from the sources, and how many of each kind."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from numpy.random import Generator

from vision import pictures
from vision.render.stills import still
from vision.training import framing, lighting
from vision.training.labels import ANY, Label, Sample, View
from vision.types import WHOLE, Image

# Raise this when a change here, in the augmentations or in the renderer alters the pictures.
VERSION = 1
_WIDE = pictures.whole_size(4, 3)
_CLOSE = (pictures.CLOSE_PX, pictures.CLOSE_PX)
_PHOTO_SHARES = {"fallen": 0.36, "people": 0.25, "coco": 0.14, "sports": 0.13, "rooms": 0.08, "pets": 0.04}


@dataclass(frozen=True)
class Studio:
    rng: Generator
    sources: Mapping[str, Sequence[Sample]]

    def pick(self, source: str) -> View:
        sample = self.sources[source][self.rng.integers(len(self.sources[source]))]
        return View(pictures.from_jpeg(sample.jpeg), sample.labels)

    def photo(self) -> View:
        return self.pick(self.rng.choice(list(_PHOTO_SHARES), p=list(_PHOTO_SHARES.values())))

    def room(self) -> Image:
        return self.pick("rooms").image

    def close_up(self, view: View) -> View:
        return framing.frame(self.rng, view, *_CLOSE, zoom_out=self.rng.uniform(1.3, 2.8))

    def finish(self, view: View) -> View:
        if self.rng.random() < 0.5:
            view = framing.flip(view)
        if self.rng.random() < 0.2:
            view = framing.occlude(self.rng, view, self.room())
        image = lighting.degrade(self.rng, lighting.relight(self.rng, view.image))
        return View(pictures.brighten(image), view.labels)


def _rendered(studio: Studio) -> Iterator[View]:
    photos = [studio.room() for _ in range(3)] if studio.rng.random() < 0.4 else []
    image, figures = still(studio.rng, _WIDE, photos)
    labels = (Label(box, ANY if p is None else frozenset({p}), p is not None) for box, p in figures)
    view = View(image, tuple(labels))
    yield view
    yield studio.close_up(view)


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
}
