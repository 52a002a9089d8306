"""The steps in which the models answer."""

from enum import IntEnum


class _Step(IntEnum):
    @property
    def label(self) -> str:
        return self.name.capitalize()


class Level(_Step):
    """Of vital signs."""

    NORMAL = 0
    LOW = 1
    MODERATE = 2
    HIGH = 3
    EMERGENCY = 4

    @property
    def band(self) -> "Band":
        return Band(min(max(self - 1, Band.LOW), Band.HIGH))


class Band(_Step):
    """Of activity, the Morse scale and the score."""

    LOW = 0
    MODERATE = 1
    HIGH = 2

    @property
    def scores(self) -> range:
        return (range(40), range(40, 70), range(70, 101))[self]

    @classmethod
    def of_score(cls, score: int) -> "Band":
        return next(band for band in cls if score in band.scores)
