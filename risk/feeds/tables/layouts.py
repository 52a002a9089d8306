"""Finds the tables on a page: their headers, of one row or two, and what the titles above them say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from core.translation import gettext as _
from core.translation import gettext_noop, quoted
from risk.feeds.tables import headings
from risk.feeds.tables.headings import Label, Measure, Role, meaning
from risk.feeds.types import GOOGLE_FIT, NoReadingsError
from sheets import dates
from sheets.pages import Rows

_MAX_COLUMNS = 400
_MAX_ROWS_BEFORE_HEADER = 5000
_WHO = (Role.PERSON, Role.FIRST_NAME, Role.LAST_NAME)
_TITLE = re.compile(
    r"(?i)(?:(?P<day>date)|(?:resident|patient|client|service user)(?:[’']?s? name)?|(?:full )?name)"
    r"\s*(?::\s*(?P<text>.*))?"
)
_DAY_HEADING = re.compile(
    r"(?i)(\w+,? )?(\d{1,4}(st|nd|rd|th)?[./ -]+\w{1,9}[./ -]+\d{1,4}|[a-z]{3,9} \d{1,2}(st|nd|rd|th)?,? \d{4})\b"
)
_IDENTIFIER = re.compile(r"(?i)room|bed|nhs|mrn|(resident|patient|person|participant|subject)\W*(id|no|number)")
# Each maker's own headings, as `headings.words` joins them.
_MAKERS = {
    "Fitbit": {"activitydate", "activityday", "minutessedentary"},
    # One export has the same steps in several tables, which must not add up.
    "Fitbit (hours)": {"activityhour"},
    "Fitbit (minutes)": {"activityminute"},
    GOOGLE_FIT: {"moveminutescount", "heartpoints", "inactivedurationms", "walkingdurationms"},
    "Garmin": {"calendardate"},
    "Omron": {"truread", "cuffwrapguide", "irregularheartbeatdetected"},
    gettext_noop("Oximeter"): {"o2reminder", "spo2reminder", "prreminder"},
}


@dataclass(frozen=True)
class Column:
    index: int
    measure: Measure | None = None
    """None where another column, or the file's name, says what the values are."""
    day: str = ""
    """Its heading, where the days run across the page."""


@dataclass
class Layout:
    header: list[str]
    roles: dict[Role, int] = field(default_factory=dict)
    columns: list[Column] = field(default_factory=list)
    clash: str = ""

    @property
    def merit(self) -> int:
        return len(self.roles) + len({(column.measure, column.day) for column in self.columns})

    @property
    def has_days(self) -> bool:
        return Role.DATE in self.roles or Role.TIME in self.roles or any(column.day for column in self.columns)

    @cached_property
    def identifiers(self) -> list[int]:
        """The columns of rooms and residents' numbers."""
        found = ((index, meaning(heading)) for index, heading in enumerate(self.header) if _IDENTIFIER.match(heading))
        return [index for index, label in found if isinstance(label, Label) and label.role is Role.PERSON]

    @cached_property
    def says_who(self) -> bool:
        return any(role in self.roles for role in _WHO)

    @cached_property
    def has_names(self) -> bool:
        return any(self.roles[role] not in self.identifiers for role in _WHO if role in self.roles)

    @property
    def ignored(self) -> list[str]:
        used = {*self.roles.values(), *(column.index for column in self.columns)}
        return [heading for index, heading in enumerate(self.header) if heading and index not in used]

    @property
    def maker(self) -> str:
        keys = {"".join(headings.words(heading)) for heading in self.header}
        return next((maker for maker, own in _MAKERS.items() if keys & own), "")

    def cell(self, cells: list[str], role: Role) -> str:
        index = self.roles.get(role)
        return cells[index] if index is not None and index < len(cells) else ""

    def heading(self, role: Role) -> str:
        return self.cell(self.header, role)

    @property
    def stated_order(self) -> dates.Order | None:
        return dates.stated_order(self.heading(Role.DATE))


def _add_measures(layout: Layout, measures: list[tuple[int, Measure]]) -> None:
    taken: dict[object, tuple[int, Measure]] = {}
    for index, measure in sorted(measures, key=lambda item: (item[1].doubtful, item[1].average)):
        # Walking and treadmill walking are two parts of one total.
        part = measure.name if measure.kinds[0].unit == "min" else ""
        first, rival = taken.setdefault((measure.kinds, measure.round, measure.later_s, part), (index, measure))
        if first == index:
            layout.columns.append(Column(index, measure))
        elif (rival.doubtful, rival.average) == (measure.doubtful, measure.average):
            one, other = layout.header[first], layout.header[index]
            layout.clash = _("The columns “%(one)s” and “%(other)s” both mean %(kind)s. Rename one.") % {
                "one": one,
                "other": other,
                "kind": measure.kinds[0].label,
            }
    layout.columns.sort(key=lambda column: column.index)


def layout_of(header: list[str]) -> Layout:
    layout = Layout(header)
    meanings = list(enumerate(map(meaning, header[:_MAX_COLUMNS])))
    # After Friday, “Sat” is not a saturation.
    meanings = [(index, found) for index, found in meanings if not (index and header[index - 1].casefold() == "fri")]
    labels = [(found.rank, index, found.role) for index, found in meanings if isinstance(found, Label)]
    for _rank, index, role in sorted(labels):
        layout.roles.setdefault(role, index)
    measures = [(index, found) for index, found in meanings if isinstance(found, Measure)]
    if any(measure.name == "inactive" for _index, measure in measures) and layout.maker == GOOGLE_FIT:
        measures = [(index, measure) for index, measure in measures if measure.name != "inactive"]
    if Role.VALUE in layout.roles and (Role.MEASURE in layout.roles or not measures):
        layout.columns.append(Column(layout.roles[Role.VALUE]))
    _add_measures(layout, measures)
    firsts = {header[index] for role, index in layout.roles.items() if role in (Role.PERSON, Role.DATE)}
    between = header[measures[0][0] : measures[-1][0]] if measures else []
    if twice := next((heading for heading in between if heading in firsts and header.count(heading) > 1), None):
        layout.clash = _(
            "There are two “%(heading)s” columns. Put tables that are side by side one under the other."
        ) % {"heading": twice}
    if not layout.columns and {Role.PERSON, Role.LAST_NAME, Role.MEASURE} & layout.roles.keys():
        days = [
            Column(index, day=header[index]) for index, _found in meanings if _DAY_HEADING.match(header[index][:60])
        ]
        layout.columns = [] if Role.DATE in layout.roles else days
    return layout


def _stacked(upper: list[str], lower: list[str], upper_is_header: bool) -> list[str]:
    """“Standing” over “Sys” and “Dia”, or “Temp” over “°F”, as one row."""
    header, group = [], ""
    for top, bottom in zip_longest(upper[:_MAX_COLUMNS], lower[:_MAX_COLUMNS], fillvalue=""):
        group = top or group
        choices = [f"{group} {bottom}", bottom] if bottom else []
        if upper_is_header or not bottom:
            choices.append(top)
        header.append(next(filter(meaning, choices), bottom or top))
    return header


def _titles(cells: list[str]) -> dict[Role, str]:
    """“Resident: Ada Alder” or “Date: 3 March 2026”, in one cell or two."""
    filled = [cell for cell in cells[:_MAX_COLUMNS] if cell]
    found = {}
    for cell, following in zip_longest(filled, filled[1:], fillvalue=""):
        if (title := _TITLE.fullmatch(cell[:200])) and (":" in cell or len(filled) == 2):
            text = title["text"] or ("" if meaning(following) or ":" in following[-1:] else following)
            if text and bool(title["day"]) == bool(_DAY_HEADING.match(text[:60])):
                found[Role.DATE if title["day"] else Role.PERSON] = text
    return found


def has_figures(cells: list[str]) -> bool:
    return any((cell[:1].isdigit() and not meaning(cell)) or _DAY_HEADING.match(cell[:60]) for cell in cells)


class Tables:
    """Walks a page, on which one table may follow another."""

    def __init__(self, day_in_name: str = "") -> None:
        self.titles: dict[Role, str] = {Role.DATE: day_in_name} if day_in_name else {}
        self.passed_over = 0
        self._layout: Layout | None = None
        self._nearest = Layout([])
        self._above: list[str] = []
        self._above_is_header = False

    def data(self, rows: Rows) -> Iterator[tuple[Layout, int, list[str]]]:
        any_data = False
        for count, (number, cells) in enumerate(rows):
            is_heading = self._is_heading(cells)
            if self._layout and not is_heading:
                any_data = True
                yield self._layout, number, cells
            elif any_data:
                self.passed_over += not is_heading and has_figures(cells)
            elif count > _MAX_ROWS_BEFORE_HEADER:
                break
        if not any_data:
            raise NoReadingsError(self._lack())

    def _is_heading(self, cells: list[str]) -> bool:
        above, above_is_header = self._above, self._above_is_header
        self._above, self._above_is_header = [], False
        first = next(filter(None, cells))
        if self._layout and (title := self._next_title(self._layout, first[:200], cells)):
            self.titles |= title
            return True
        # Within a table, “Resident: dizzy” further along a row is a note.
        if (not self._layout or _TITLE.fullmatch(first[:200])) and (titles := _titles(cells)):
            self.titles |= titles
            return True
        if has_figures(cells):
            # The only header with figures in it has days across the top.
            return isinstance(meaning(first), Label) and self._adopt(layout_of(cells))
        layout = layout_of(cells)
        if above:
            stacked = layout_of(_stacked(above, cells, above_is_header))
            layout = stacked if stacked.merit > layout.merit else layout
        self._above, self._above_is_header = cells, self._adopt(layout)
        if layout.has_days and not layout.columns and sum(map(bool, cells)) > 1:
            # A table of something else begins, such as Fitbit's sleep.
            self._layout = None
        return self._above_is_header

    def _next_title(self, layout: Layout, first: str, cells: list[str]) -> dict[Role, str]:
        """A bare, blank or unreadable title still ends the previous one, whose name or date must not carry on."""
        if not self.titles or has_figures(list(filter(None, cells))[1:]):
            return {}
        if Role.DATE in self.titles and Role.DATE not in layout.roles and _DAY_HEADING.match(first[:60]):
            return {Role.DATE: re.sub(r"(?i)^date\W+", "", first)}
        if ":" in first and (title := _TITLE.fullmatch(first)):
            role = Role.DATE if title["day"] else Role.PERSON
            return {role: title["text"]} | _titles(cells) if role in self.titles else {}
        return {}

    def _adopt(self, layout: Layout) -> bool:
        self._nearest = max(self._nearest, layout, key=lambda one: (one.merit, len(one.header)))
        usable = bool(layout.columns) and (layout.has_days or (Role.DATE in self.titles and layout.merit > 1))
        if usable:
            self._layout = layout
        return usable

    def _lack(self) -> str:
        if self._layout:
            return _("The table has a header, but no rows.")
        if self._nearest.columns and self._nearest.merit > 1:
            return _("The table has no date column. Add one headed “Date”, or “Date” and “Time”.")
        if self._nearest.has_days:
            listed = ", ".join(quoted(heading[:40]) for heading in self._nearest.header[:12] if heading)
            return _(
                "The table lacks a column of readings, such as “BP”, “Systolic”, “Pulse”, “SpO2” or “Steps”. "
                "It has %(headings)s."
            ) % {"headings": listed}
        return _(
            "No header row was found. It needs a “Date” column and a column of readings, such as “BP”, "
            "“Systolic”, “Pulse”, “SpO2” or “Steps”."
        )
