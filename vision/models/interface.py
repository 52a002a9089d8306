"""What a pipeline asks of a detector."""

from dataclasses import dataclass, field
from typing import Protocol

from vision.models.patch_memory import PatchMemory
from vision.types import WHOLE, Box, Image, Person, Survey


@dataclass(frozen=True)
class Answer:
    """What one set of heads last made of a view."""

    picture: int
    """Its number in the patch memory."""
    found: list[Person]
    """By the heads alone."""
    finished: list[Person]
    """The same people, after any closer look, and with their skeletons."""


@dataclass(frozen=True)
class LookRequest:
    """A run of looks at one view. Each works out only what has changed since the one before."""

    region: Box = WHOLE
    """Anything less than the whole picture is looked at once and coarsely."""
    memory: PatchMemory = field(default_factory=PatchMemory)
    answers: dict[object, Answer] = field(default_factory=dict)
    """For each set of heads that has looked."""


class PersonFinder(Protocol):
    """Anything that finds people in a picture. One call of `look` is one inference, which the code calls a look."""

    def look(self, image: Image, request: LookRequest | None = None) -> list[Person]: ...

    def survey(self, image: Image, request: LookRequest | None = None) -> Survey | None:
        """The room itself, or None if this finder cannot tell. It costs little after a look with the same request."""
        return None
