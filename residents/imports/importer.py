"""Residents from a list: first a preview beside those who are stored, then all of its changes or none."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from typing import Any

from django.db import transaction
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from residents import audit, unwatched
from residents.imports import namesakes
from residents.models import AuditEntry, Resident, Room, Site, Stay, User, Wing
from residents.models.imports import ImportedChange, ResidentImport
from residents.models.room import room_key
from sheets.names import words
from sheets.residents import Entry, ResidentList

MAX_QUESTIONS = 400
"""Django refuses a form of more than 1,000 fields."""
LABELS = {
    "room": gettext_lazy("Room"),
    "admitted_on": gettext_lazy("Admitted"),
    "discharged_on": gettext_lazy("Discharged"),
    "anticoagulants": gettext_lazy("Anticoagulants"),
    "care_notes": gettext_lazy("Notes"),
    "born_on": gettext_lazy("Date of birth"),
    "allergies": gettext_lazy("Allergies"),
    "doctor": gettext_lazy("Doctor"),
    "next_of_kin": gettext_lazy("Next of kin"),
}


class Answer(StrEnum):
    """What to do with a row that may be about someone who is already stored."""

    UPDATE = "update"
    KEEP = "keep"
    ADD = "add"


def shown(value: object) -> str:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    return date_format(value) if isinstance(value, date) else str(value or "–")


@dataclass
class Line:
    """One row of the list, with its room and the stored resident whom it may be about."""

    entry: Entry
    room: Room | None
    match: Resident | None
    today: date

    @property
    def given(self) -> dict[str, Any]:
        """The resident's fields that the row fills in."""
        entry = self.entry
        stay = (self.room, entry.admitted, entry.discharged, entry.anticoagulants, entry.notes)
        values = (*stay, entry.born, entry.allergies, entry.doctor, entry.next_of_kin)
        return {name: value for name, value in zip(LABELS, values, strict=True) if value not in (None, "")}

    @property
    def changes(self) -> dict[str, Any]:
        def is_same(new: object, old: object) -> bool:
            # A browser saves notes with other line endings than a spreadsheet does.
            return new.split() == str(old).split() if isinstance(new, str) else new == old

        given = self.given.items() if self.match else ()
        return {name: value for name, value in given if not is_same(value, getattr(self.match, name))}

    @property
    def differences(self) -> list[tuple[str, str, str]]:
        """Each one's label, its stored value and the file's."""
        changes = self.changes.items()
        return [(str(LABELS[name]), shown(getattr(self.match, name)), shown(value)) for name, value in changes]

    @property
    def may_be_back(self) -> bool:
        """The match has left, and the row does not say so."""
        return bool(self.match and (self.match.discharged_on or self.today) < self.today and not self.entry.discharged)

    @property
    def answers(self) -> list[Answer]:
        """Those that may be given. None where there is nothing to ask."""
        if not self.match:
            return []
        is_same_stay = not self.may_be_back or self.entry.admitted == self.match.admitted_on
        if self.match.name.casefold() == self.entry.name.casefold() and is_same_stay and not self.changes:
            return []
        updated = self.resident(Answer.UPDATE)
        is_possible = updated.admitted_on <= (updated.discharged_on or date.max)
        return [*([Answer.UPDATE] if self.changes and is_possible else []), Answer.KEEP, Answer.ADD]

    @property
    def likely_answer(self) -> Answer | None:
        """Only where the name agrees, and so does the room or the day of admission, and no birthday differs."""
        if not self.match or words(self.match.name) != words(self.entry.name) or self.may_be_back:
            return None
        if "born_on" in self.changes and self.match.born_on:
            return None
        if "admitted_on" in self.changes or ("room" in self.changes and not self.entry.admitted):
            return None
        return Answer.UPDATE if Answer.UPDATE in self.answers else None if self.changes else Answer.KEEP

    def resident(self, answer: Answer) -> Resident:
        """As the answer would leave them, not yet saved."""
        if answer is Answer.ADD or not self.match:
            admitted_on = min(self.today, self.entry.discharged or self.today)
            return Resident(name=self.entry.name, **{"admitted_on": admitted_on} | self.given)
        resident = copy(self.match)
        for name, value in self.changes.items():
            setattr(resident, name, value)
        return resident


Decided = Sequence[tuple[Line, Answer]]
"""The lines that add or change somebody."""


@dataclass
class Preview:
    lines: list[Line] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def decided(self, answers: Mapping[int, Answer | None]) -> Decided:
        """`answers` go by the lines' places in the list."""
        pairs = ((line, answers.get(place) if line.match else Answer.ADD) for place, line in enumerate(self.lines))
        return [(line, answer) for line, answer in pairs if answer and answer is not Answer.KEEP]


def wing_key(name: str) -> str:
    return name.casefold().removesuffix(" wing")


class _Places:
    """The stored rooms and wings, and those that the list would add."""

    def __init__(self) -> None:
        rooms, wings = list(Room.objects.select_related("wing")), list(Wing.objects.all())
        self._rooms = {room_key(room.name): room for room in rooms}
        # A home may have both a “10” and a “Room 10”, and then the name as it is written decides.
        self._named = {room.name.casefold(): room for room in rooms}
        self._wings = {wing_key(wing.name): wing for wing in wings} | {wing.name.casefold(): wing for wing in wings}

    def _wing(self, name: str) -> Wing:
        return self._wings.get(name.casefold()) or self._wings.setdefault(wing_key(name), Wing(name=name))

    def room_of(self, entry: Entry) -> Room:
        """A new room has an id below zero, so that those who would share it can be found before it is saved."""
        key = room_key(entry.room)
        room = self._named.get(entry.room.casefold()) or self._rooms.get(key)
        room = room or self._rooms.setdefault(key, Room(pk=-len(self._rooms) - 1, name=entry.room))
        if room.pk < 0 and entry.wing and not room.wing:
            room.wing = self._wing(entry.wing)
        return room


def _room_problem(entry: Entry, room: Room) -> str:
    names = {"place": entry.place, "room": room, "wing": room.wing}
    if room.why_not_habitable:
        return f"{entry.place}: {room.why_not_habitable}"
    if not entry.wing or (room.wing and wing_key(room.wing.name) == wing_key(entry.wing)):
        return ""
    if room.wing:
        return _("%(place)s: %(room)s is in %(wing)s. Correct the wing, or give each room its own name.") % names
    return _("%(place)s: %(room)s is in no wing. Put it in one under Rooms, or give each room its own name.") % names


def preview(listed: ResidentList, today: date) -> Preview:
    result, places = Preview(problems=list(listed.problems)), _Places()
    stored = list(Resident.objects.select_related("room"))
    for entry, matches in zip(listed.entries, namesakes.match(listed.entries, stored, today), strict=True):
        room = places.room_of(entry) if entry.room else None
        if room and (problem := _room_problem(entry, room)):
            result.problems.append(problem)
        if len(matches) > 1:
            text = _("%(place)s: several residents are called %(name)s. Give this one’s room or day of admission.")
            result.problems.append(text % {"place": entry.place, "name": entry.name})
        result.lines.append(Line(entry, room, matches[0] if matches else None, today))
    if sum(bool(line.answers) for line in result.lines) > MAX_QUESTIONS:
        text = _("More than %(count)d rows differ from what is stored. Import the list in parts.")
        result.problems.append(text % {"count": MAX_QUESTIONS})
    return result


def losses(decided: Decided, today: date) -> list[unwatched.Loss]:
    """Nobody who is added has consented yet, and a camera cannot watch only one of the people in a room."""
    return unwatched.losses([line.resident(answer) for line, answer in decided], today)


def _add_places(batch: ResidentImport, decided: Decided) -> None:
    rooms = list({line.room.pk: line.room for line, _ in decided if line.room and line.room.pk < 0}.values())
    wings = list({wing.name: wing for room in rooms if (wing := room.wing) and not wing.pk}.values())
    batch.wings.add(*Wing.objects.bulk_create(wings))
    for room in rooms:
        room.pk = None
    batch.rooms.add(*Room.objects.bulk_create(rooms))


def _add(batch: ResidentImport, residents: list[Resident]) -> None:
    """In bulk, since an alert may be waiting for the database. They have no history of consent to write."""
    language = Site.get().voice_language
    for resident in residents:
        resident.voice_language = language
    Resident.objects.bulk_create(residents)
    Stay.objects.bulk_create(Stay(resident=r, room=r.room, moved_in_at=batch.at) for r in residents if r.room)
    ImportedChange.objects.bulk_create(ImportedChange(batch=batch, resident=r, added=True) for r in residents)
    AuditEntry.objects.bulk_create(
        AuditEntry(actor=batch.by, action=gettext_noop("Imported a resident"), resident_id=resident.pk)
        for resident in residents
    )


def _update(batch: ResidentImport, line: Line) -> None:
    resident = line.resident(Answer.UPDATE)
    columns = ["room_id" if name == "room" else name for name in line.changes]
    before, after = ({column: getattr(one, column) for column in columns} for one in (line.match, resident))
    resident.moved_at, resident.changed_by = batch.at, batch.by
    resident.save(update_fields=columns)
    ImportedChange.objects.create(batch=batch, resident=resident, added=False, before=before, after=after)
    detail = "; ".join(name.replace("_", " ") for name in line.changes)
    audit.record(batch.by, gettext_noop("Changed a resident by an import"), resident.pk, detail)


@transaction.atomic
def store(decided: Decided, by: User, now: datetime) -> ResidentImport:
    """Adds rooms and wings as needed. Consent is never imported: it is recorded for each resident."""
    batch = ResidentImport.objects.create(at=now, by=by)
    _add_places(batch, decided)
    _add(batch, [line.resident(answer) for line, answer in decided if answer is Answer.ADD])
    for line, answer in decided:
        if answer is Answer.UPDATE:
            _update(batch, line)
    return batch
