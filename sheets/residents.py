"""A list of residents as its file gives it, before it is compared with those who are stored."""

import re
import sys
from dataclasses import asdict, dataclass, field, replace
from datetime import date, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta

from core import translation
from core.translation import gettext as _
from core.translation import gettext_noop
from sheets import columns, dates, isolation, names, times, vocabulary
from sheets.cells import person_name, place_name, printable, tidy
from sheets.errors import SheetError
from sheets.workbooks import Merged

MAX_RESIDENTS = 5000
_LONGEST = {
    "name": (80, gettext_noop("the name may have %(limit)s characters at most.")),
    "room": (60, gettext_noop("the room may have %(limit)s characters at most.")),
    "wing": (60, gettext_noop("the wing may have %(limit)s characters at most.")),
    "notes": (2000, gettext_noop("the notes may have %(limit)s characters at most.")),
    "allergies": (300, gettext_noop("the allergies may have %(limit)s characters at most.")),
    "doctor": (200, gettext_noop("the doctor may have %(limit)s characters at most.")),
    "next_of_kin": (200, gettext_noop("the next of kin may have %(limit)s characters at most.")),
}
_NOBODY = re.compile(rf"(?i)\(?(({vocabulary.TOTALS})\b.*|(sum|count)(:.*)?|{vocabulary.VACANT})\)?")
_FOOTNOTE = re.compile(r"(?i)[#*].*|.*:.*|(printed|exported|generated|updated|last updated|end of|page \d).*|\d+ \D*")
_HINT = re.compile(r"[(\[].*[)\]]|[^\w]+")
_SECTION = re.compile(r"(?i)(.* )?(wing|unit|floor|corridor|residents)( \w{1,2})?")
_ADULT_YEARS, _OLDEST_YEARS = 18, 125


@dataclass(frozen=True)
class Entry:
    """What one row says. A cell that is empty says nothing, and never clears what is stored."""

    place: str
    name: str
    room: str = ""
    wing: str = ""
    admitted: date | None = None
    discharged: date | None = None
    anticoagulants: bool | None = None
    notes: str = ""
    born: date | None = None
    allergies: str = ""
    doctor: str = ""
    next_of_kin: str = ""


@dataclass
class ResidentList:
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """With any of these, nobody may be imported."""
    remarks: list[str] = field(default_factory=list)
    date_question: str = ""
    """One of the problems, which naming the order of day and month would settle."""
    unknown_headings: list[str] = field(default_factory=list)


def _yes(text: str) -> bool | None:
    if text and text.casefold() not in vocabulary.YES | vocabulary.NO:
        raise ValueError(
            _("anticoagulants is “%(text)s”. Write yes or no, and put the drug in the notes.") % {"text": text[:60]}
        )
    return text.casefold() in vocabulary.YES if text else None


def _day_text(cell: str) -> str:
    return tidy(cell) and (times.day_text(cell) or cell)


def _check_lengths(entry: Entry) -> None:
    for column, (longest, refusal) in _LONGEST.items():
        if len(getattr(entry, column)) > longest:
            raise ValueError(_(refusal) % {"limit": translation.number(longest)})


def _day(cell: str, order: dates.Order | None) -> date | None:
    return dates.parse(text, order or dates.proven_order(text)) if (text := _day_text(cell)) else None


def _birth(cell: str, order: dates.Order | None, today: date) -> date | None:
    """A year of two digits is in the century that makes them an adult."""
    if (born := _day(cell, order)) is None:
        return None
    if str(born.year) not in _day_text(cell) and relativedelta(today, born).years < _ADULT_YEARS:
        born -= relativedelta(years=100)
    if not _ADULT_YEARS <= relativedelta(today, born).years <= _OLDEST_YEARS:
        raise ValueError(_("the date of birth is “%(text)s”. Check the year.") % {"text": tidy(cell)[:60]})
    return born


def _health_details(row: columns.Row, order: dates.Order | None, today: date) -> dict[str, Any]:
    def with_phone(column: str) -> str:
        return ", ".join(filter(None, (tidy(row[column]), tidy(row[f"{column}-phone"]))))

    return {
        "born": _birth(row["born"], order, today),
        "allergies": tidy(re.sub(r"[,;]?\s*\n\s*", ", ", row["allergies"].strip()[:2000])),
        "doctor": with_phone("doctor"),
        "next_of_kin": with_phone("kin"),
    }


def _entry(row: columns.Row, order: dates.Order | None, today: date) -> Entry:
    admitted, discharged = _day(row["admitted"], order), _day(row["discharged"], order)
    notes = printable(row["notes"]).strip() if tidy(row["notes"]) else ""
    anticoagulants = _yes(tidy(row["anticoagulants"]).rstrip("."))
    entry = Entry(
        row.place,
        person_name(row),
        place_name(row["room"]),
        place_name(row["wing"]),
        admitted,
        discharged,
        anticoagulants,
        notes,
    )
    entry = replace(entry, **_health_details(row, order, today))
    if not entry.name:
        raise ValueError(_("the name is missing."))
    if not any(map(str.isalpha, entry.name)):
        raise ValueError(_("“%(name)s” is not a name. Remove the row.") % {"name": entry.name[:60]})
    if row.is_lone and _SECTION.fullmatch(entry.name):
        raise ValueError(
            _("“%(name)s” looks like a heading. Remove it, and name wings in a Wing column.")
            % {"name": entry.name[:60]}
        )
    _check_lengths(entry)
    if admitted and discharged and discharged < admitted:
        raise ValueError(_("the discharge cannot come before the admission."))
    return entry


def _date_order(table: columns.Table, chosen: dates.Order | None, today: date) -> dates.Order | None:
    def numeric(*named: str) -> set[str]:
        return {text for row in table for column in named if (text := dates.numeric_part(_day_text(row[column])))}

    stays, births = numeric("admitted", "discharged"), numeric("born")
    headings = (table.headings.get(column, "") for column in ("admitted", "discharged", "born"))
    stated = next(filter(None, map(dates.stated_order, headings)), None)
    if chosen or stated:
        return chosen or stated
    doubtful = set(stays) if dates.may_be_year_first(stays, today + timedelta(days=1)) else set()
    doubtful |= {text for text in births if re.match(r"3[2-9]|[4-9]\d", text)}
    if example := min(filter(dates.has_short_year, doubtful), default=None):
        raise dates.AmbiguousDateError(_("“%(text)s” could have the day or the year first.") % {"text": example})
    return dates.doubtful_order(stays | births)


def _combined(first: Entry, first_row: columns.Row, again: Entry, is_continued: bool) -> Entry:
    """Someone may be on two tabs, or have a name that is merged over two rows. Namesakes cannot be told apart."""
    if is_continued and again.notes not in first.notes:
        first, again = replace(first, notes=f"{first.notes}\n{again.notes}".strip()), replace(again, notes="")
        _check_lengths(first)
    said = {
        key: value for key, value in vars(again).items() if key not in ("place", "name") and value not in (None, "")
    }
    if any(getattr(first, key) not in (None, "", value) for key, value in said.items()):
        raise ValueError(
            _(
                "this name is also in %(place)s. If they are two people, add a middle name or an initial, so "
                "that an alert tells them apart."
            )
            % {"place": first_row.mention}
        )
    return replace(first, **said)


def _check_room(entry: Entry, tab: str, seen: dict[str, tuple[str, str]]) -> None:
    """Two rooms of one name would become one, and an alert would send staff to the wrong wing."""
    wing, first_tab = seen.setdefault(entry.room.casefold(), (entry.wing, tab))
    if wing and entry.wing and wing.casefold() != entry.wing.casefold():
        raise ValueError(
            _("there is a room %(room)s in %(wing)s. Give each room its own name.") % {"room": entry.room, "wing": wing}
        )
    if tab != first_tab and not (wing and entry.wing):
        raise ValueError(
            _("there is a room %(room)s on the tab “%(tab)s”. Give each room its own name.")
            % {"room": entry.room, "tab": first_tab}
        )
    seen[entry.room.casefold()] = (wing or entry.wing, first_tab)


def _remarks(table: columns.Table) -> list[str]:
    remarks = [
        _("The tab “%(title)s” has no list of residents, and is left out.") % {"title": title}
        for title in table.ignored_tabs
    ]
    if ignored := ", ".join(heading[:40] for heading in table.ignored_columns[:30]):
        remarks.append(_("These columns are not known, and are left out: %(columns)s.") % {"columns": ignored})
    return remarks


def _text(row: columns.Row) -> str:
    return " ".join(filter(None, row.cells.values()))


def _is_nobody(row: columns.Row, name: str) -> bool:
    """A total, a vacant room, a footnote, or hints in brackets under the headings."""
    if _NOBODY.fullmatch(name or tidy(row["room"])) or (row.is_lone and _FOOTNOTE.fullmatch(name)):
        return True
    return all(_HINT.fullmatch(cell) for cell in row.cells.values() if cell)


def _listed(table: columns.Table, order: dates.Order | None, today: date) -> ResidentList:
    result = ResidentList(remarks=_remarks(table))
    entries: dict[tuple[str, ...], Entry] = {}
    first_rows: dict[tuple[str, ...], columns.Row] = {}
    rooms: dict[str, tuple[str, str]] = {}
    for row in table:
        name = person_name(row)
        key = names.words(name)
        if _is_nobody(row, name):
            result.remarks.append(
                _("%(place)s names nobody, and is left out: “%(text)s”.")
                % {"place": row.place, "text": _text(row)[:60]}
            )
            continue
        try:
            entry = _entry(row, order, today)
            if first := entries.get(key):
                is_continued = isinstance(row["name"] or row["last name"], Merged)
                entry = _combined(first, first_rows[key], entry, is_continued)
                if not is_continued:
                    remark = _("%(place)s: %(name)s is listed again, and counts once.")
                    result.remarks.append(remark % {"place": row.place, "name": name})
            elif entry.room:
                _check_room(entry, row.tab, rooms)
            entries[key] = entry
            first_rows.setdefault(key, row)
        except ValueError as error:
            result.problems.append(problem := printable(f"{row.place}: {error}"))
            if isinstance(error, dates.AmbiguousDateError):
                result.date_question = result.date_question or problem
    result.entries = list(entries.values())
    if not (result.entries or result.problems):
        result.problems.append(_("The list names nobody."))
    return result


def parse(data: bytes, order: dates.Order | None, today: date, chosen: columns.Choices | None = None) -> ResidentList:
    """In this process. Anything that a user supplies goes through `read`."""
    try:
        table = columns.read(data, vocabulary.RESIDENTS, [("name", "last name")], chosen)
        if len(table.rows) > MAX_RESIDENTS:
            limit = translation.number(MAX_RESIDENTS)
            raise SheetError(_("The list has more than %(limit)s rows. Split it up.") % {"limit": limit})
    except SheetError as error:
        return ResidentList(
            problems=[printable(str(error))], unknown_headings=list(map(printable, columns.headings_behind(error)))
        )
    try:
        result = _listed(table, _date_order(table, order, today), today)
    except dates.AmbiguousDateError as error:
        result = ResidentList(problems=[str(error)], date_question=str(error))
    headings = list(map(printable, table.unknown_headings))
    return replace(result, remarks=list(map(printable, result.remarks)), unknown_headings=headings)


def _revived(fields: dict[str, Any]) -> Entry:
    for key in ("admitted", "discharged", "born"):
        fields[key] = fields[key] and date.fromisoformat(fields[key])
    return Entry(**fields)


def read(data: bytes, order: dates.Order | None, today: date, chosen: columns.Choices | None = None) -> ResidentList:
    """`parse` in a child process, within limits of memory and time."""
    try:
        found = isolation.answer(__name__, data, {"order": order, "today": str(today), "chosen": chosen})
    except SheetError as error:
        return ResidentList(problems=[str(error)])
    return ResidentList(**found | {"entries": list(map(_revived, found["entries"]))})


if __name__ == "__main__":
    _job = isolation.job()
    _today = date.fromisoformat(_job["today"])
    isolation.say("list", asdict(parse(sys.stdin.buffer.read(), _job["order"], _today, _job["chosen"])))
