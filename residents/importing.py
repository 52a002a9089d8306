"""Residents from a spreadsheet: first a preview, then all of them or none."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date

from django.core.exceptions import ValidationError
from django.db import transaction

import sheets
from residents import audit
from residents.models import Resident, Room, User, Wing
from sheets import dates

COLUMNS = {
    "name": ("resident", "resident name", "full name"),
    "first name": ("forename", "given name"),
    "last name": ("surname", "family name"),
    "room": ("room number", "room no", "room name", "bedroom"),
    "wing": ("unit", "ward"),
    "admitted": ("admitted on", "admission", "admission date", "date of admission", "date admitted"),
    "discharged": ("discharged on", "discharge", "discharge date", "date of discharge"),
    "anticoagulants": ("anticoagulant", "on anticoagulants", "blood thinners"),
    "notes": ("care notes", "note"),
}
_TOTALS = {"total", "totals", "grand total", "subtotal", "sum", "count"}
_YES, _NO = {"yes", "y", "true", "1", "x", "✓"}, {"no", "n", "false", "0", "none", "-", ""}


@dataclass
class Line:
    number: int
    resident: Resident
    room: str
    wing: str
    already_here: bool = False


@dataclass
class Preview:
    lines: list[Line] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    needs_date_order: bool = False
    ignored_columns: tuple[str, ...] = ()

    @property
    def new_lines(self) -> list[Line]:
        return [line for line in self.lines if not line.already_here]


def _yes(text: str) -> bool:
    if text.casefold() not in _YES | _NO:
        raise ValidationError(f"anticoagulants is “{text}”. Write yes or no, and put the drug in the notes.")
    return text.casefold() in _YES


def _place(text: str) -> str:
    """Spreadsheets turn room 12 into 12.0."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", " ".join(unicodedata.normalize("NFKC", text).split()))


def _line(row: sheets.Row, order: dates.Order | None, today: date) -> Line:
    resident = Resident(
        name=" ".join((row["name"] or f"{row['first name']} {row['last name']}").split()),
        admitted_on=dates.parse(row["admitted"], order) if row["admitted"] else today,
        discharged_on=dates.parse(row["discharged"], order) if row["discharged"] else None,
        anticoagulants=_yes(row["anticoagulants"]),
        care_notes=row["notes"],
    )
    if not resident.name:
        raise ValidationError("the name is missing.")
    if resident.name.casefold().rstrip(":") in _TOTALS or not any(map(str.isalpha, resident.name)):
        raise ValidationError(f"“{resident.name}” is not a name. Remove the row.")
    if max(len(row["room"]), len(row["wing"])) > 60 or len(row["notes"]) > 2000:
        raise ValidationError("a room or wing may have 60 characters, and notes 2,000.")
    resident.full_clean(exclude=["consent_recorded_at"], validate_unique=False)
    return Line(row.number, resident, _place(row["room"]), _place(row["wing"]))


def preview(data: bytes, order: dates.Order | None, today: date) -> Preview:
    try:
        table = sheets.read(data, COLUMNS, required=[("name", "last name")])
    except sheets.SheetError as error:
        return Preview(problems=[str(error)])
    order = order or dates.evident_order(row[column] for row in table for column in ("admitted", "discharged"))
    result = Preview(ignored_columns=table.ignored_columns)
    here = {name.casefold() for name in Resident.objects.current(today).values_list("name", flat=True)}
    stored = {(n.casefold(), left) for n, left in Resident.objects.values_list("name", "discharged_on")}
    common = {room.name.casefold() for room in Room.objects.filter(kind=Room.Kind.COMMON)}
    wings = {room.name.casefold(): str(room.wing or "") for room in Room.objects.select_related("wing")}
    first_rows: dict[str, int] = {}
    for row in table:
        try:
            line = _line(row, order, today)
        except (ValidationError, dates.DateError) as error:
            result.needs_date_order |= isinstance(error, dates.AmbiguousDateError)
            result.problems.append(f"Row {row.number}: {' '.join(getattr(error, 'messages', [str(error)]))}")
            continue
        key = line.resident.name.casefold()
        if first_rows.setdefault(key, row.number) != row.number:
            result.problems.append(f"Row {row.number}: this name is also in row {first_rows[key]}.")
        if line.room.casefold() in common:
            result.problems.append(f"Row {row.number}: {line.room} is a common area.")
        wing = wings.setdefault(line.room.casefold(), line.wing)
        if line.room and line.wing and wing.casefold() != line.wing.casefold():
            where = f"in {wing}" if wing else "outside any wing"
            result.problems.append(
                f"Row {row.number}: there is a room {line.room} {where}. Give each room its own name."
            )
        line.already_here = key in here or (key, line.resident.discharged_on) in stored
        result.lines.append(line)
    return result


@transaction.atomic
def store(lines: list[Line], by: User) -> None:
    """Adds rooms and wings as needed. Consent is never imported: it is recorded for each resident."""
    rooms = {room.name.casefold(): room for room in Room.objects.all()}
    wings = {wing.name.casefold(): wing for wing in Wing.objects.all()}
    for line in lines:
        if line.wing and line.wing.casefold() not in wings:
            wings[line.wing.casefold()] = Wing.objects.create(name=line.wing)
        if line.room and line.room.casefold() not in rooms:
            rooms[line.room.casefold()] = Room.objects.create(name=line.room, wing=wings.get(line.wing.casefold()))
        line.resident.room = rooms.get(line.room.casefold())
        line.resident.save()
        audit.record(by, "Imported a resident", line.resident.pk)
