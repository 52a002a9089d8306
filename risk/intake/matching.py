"""Which resident a name in a file stands for. The user confirms it before anything is stored."""

import re
import unicodedata
import uuid
from collections import defaultdict
from collections.abc import Collection

from residents.models import Resident
from risk.models import Batch, Part


def _words(name: str) -> tuple[str, ...]:
    """“Alder, Sample” is “Sample Alder”."""
    return tuple(sorted(re.findall(r"\w+", unicodedata.normalize("NFKC", name).casefold())))


def suggest(batch: Batch, people: Collection[str]) -> dict[str, uuid.UUID | None]:
    """A name that two residents share is left for the user."""
    visible = Resident.objects.visible_to(batch.user)
    known: dict[tuple[str, ...], set[uuid.UUID]] = defaultdict(set)
    for pk, name in visible.values_list("pk", "name"):
        for spelling in (name, str(pk), f"Patient/{pk}"):
            known[_words(spelling)].add(pk)
    earlier = Part.objects.filter(batch__state=Batch.State.STORED, person__in=people, resident__in=visible)
    for person, pk in earlier.exclude(person="").values_list("person", "resident").order_by().distinct():
        known[_words(person)].add(pk)
    found = {person: known[_words(person)] if person else set() for person in people}
    only = batch.about_id if len(people) == 1 else None
    return {person: next(iter(pks)) if len(pks) == 1 else None if pks else only for person, pks in found.items()}
