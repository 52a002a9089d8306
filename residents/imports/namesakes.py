"""Which stored resident a row of a list is likely to be. The administrator has the last word."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from difflib import SequenceMatcher

from residents.models import Resident
from residents.models.room import room_key
from sheets.names import words
from sheets.residents import Entry

_ALIKE = 0.85
_COMMON_WORD = 50
"""A word in more names than this suggests nobody in particular."""


def is_in_room(entry: Entry, resident: Resident) -> bool:
    return resident.room is not None and room_key(resident.room.name) == room_key(entry.room)


def _likeness(entry: Entry, resident: Resident, today: date) -> tuple[bool, ...] | None:
    """Higher is likelier. None for someone else."""
    ours, theirs = words(entry.name), words(resident.name)
    shared, in_room = set(ours) & set(theirs), is_in_room(entry, resident)
    is_part = len(shared) == min(len(set(ours)), len(set(theirs))) > 1
    is_respelt = SequenceMatcher(None, " ".join(ours), " ".join(theirs)).ratio() >= _ALIKE
    is_current = (resident.discharged_on or today) >= today
    # Billy Birch in William Birch's room may well be the same man, so it is worth asking.
    if not (is_part or is_respelt or (shared and in_room and is_current)):
        return None
    return ours == theirs, entry.admitted == resident.admitted_on, in_room, is_current, is_part or is_respelt


def match(entries: Sequence[Entry], residents: Sequence[Resident], today: date) -> list[list[Resident]]:
    """For each entry: nobody, the likeliest resident, or several of that very name whom nothing tells apart."""
    index: dict[object, list[Resident]] = defaultdict(list)
    for resident in residents:
        for key in {words(resident.name), *words(resident.name)}:
            index[key].append(resident)
        if resident.room:
            index["room", room_key(resident.room.name), ""].append(resident)
    pairs = []
    for number, entry in enumerate(entries):
        near = [*words(entry.name), ("room", room_key(entry.room), "")]
        others = (one for key in near if len(index[key]) <= _COMMON_WORD for one in index[key])
        for resident in dict.fromkeys(index[words(entry.name)] or others):
            if likeness := _likeness(entry, resident, today):
                pairs.append((likeness, number, resident))
    found: list[list[Resident]] = [[] for _ in entries]
    best: dict[int, tuple[bool, ...]] = {}
    taken = set()
    for likeness, number, resident in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        is_tie = likeness[0] and best.get(number) == likeness
        if resident.pk not in taken and (number not in best or is_tie):
            best[number] = likeness
            found[number].append(resident)
            taken.add(resident.pk)
    return found
