"""Names the cells of a table's rows by their headings, for lists whose columns are known beforehand."""

import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from core import translation
from core.translation import gettext as _
from sheets import pages
from sheets.errors import SheetError

MAX_BYTES = 5_000_000
MAX_ROWS = 20_000
_MAX_TITLE_ROWS = 30
_MAX_ASKED = 40

Columns = Mapping[str, Collection[str]]
"""Each column's name, and the other headings that it goes by."""
Choices = Mapping[str, str]
"""The column that a user has chosen for a heading, by the heading's `key`."""


class HeaderError(SheetError):
    def __init__(self, message: str, headings: list[str]) -> None:
        super().__init__(message)
        self.headings = headings
        """Those of the row that is likeliest to be the header, which a user may be able to explain."""


def headings_behind(error: SheetError) -> list[str]:
    return error.headings if isinstance(error, HeaderError) else []


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet would show it."""
    cells: Mapping[str, str]
    tab: str = ""
    """Empty unless several tabs were read."""
    is_lone: bool = False
    """One cell is filled, in a table of several columns."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def place(self) -> str:
        return _place(self.tab, self.number)

    @property
    def mention(self) -> str:
        """The place as it is written in the middle of a sentence."""
        return (
            _("tab “%(tab)s”, row %(number)s") % {"tab": self.tab, "number": self.number}
            if self.tab
            else _("row %(number)s") % {"number": self.number}
        )


@dataclass
class Table:
    rows: list[Row] = field(default_factory=list)
    headings: dict[str, str] = field(default_factory=dict)
    """Each column's heading as it was written."""
    ignored_columns: list[str] = field(default_factory=list)
    unknown_headings: list[str] = field(default_factory=list)
    """Those that mean nothing unless a user has said what, and so are asked about."""
    ignored_tabs: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)


def _place(tab: str, number: int) -> str:
    return (
        _("Tab “%(tab)s”, row %(number)s") % {"tab": tab, "number": number}
        if tab
        else _("Row %(number)s") % {"number": number}
    )


def key(heading: str) -> str:
    """The same whatever its case, accents, punctuation and remarks in brackets."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", re.sub(r"\(.*", "", heading[:100]))).casefold()[:100]


class _Reader:
    def __init__(self, columns: Columns, required: Sequence[Sequence[str]], chosen: Choices) -> None:
        self._usual = {key(heading): name for name, others in columns.items() for heading in (name, *others)}
        self._known = {each: name for each, name in chosen.items() if name in columns} | self._usual
        self._required = required
        self.table = Table()

    def _names(self, cells: list[str]) -> list[str]:
        return [self._known.get(key(cell), "") for cell in cells]

    def merit(self, cells: list[str]) -> int:
        """How many columns the row names, if it could be a header."""
        names = set(self._names(cells)) - {""}
        return len(names) if all(names.intersection(group) for group in self._required) else 0

    def header_of(self, page: pages.Page) -> tuple[int, int]:
        """Its merit and its number. A title such as “Resident” can look like a header of one column."""
        found = [(self.merit(cells), number) for number, cells in islice(page.rows(), _MAX_TITLE_ROWS)]
        return max(found, key=lambda header: min(header[0], 2), default=(0, 0))

    def unknown(self, header: list[str]) -> list[str]:
        found = {key(heading): heading[:100] for heading in header[:1000] if key(heading) not in self._usual}
        found.pop("", None)
        return list(found.values())[:_MAX_ASKED]

    def _adopt(self, header: list[str]) -> list[str]:
        names = self._names(header)
        self.table.unknown_headings = self.unknown([*self.table.unknown_headings, *header])
        if twice := next((name for name in names if name and names.count(name) > 1), None):
            one, other = [heading[:40] for name, heading in zip(names, header, strict=True) if name == twice][:2]
            text = _("Two columns mean the same: “%(one)s” and “%(other)s”. Remove or rename one.")
            raise HeaderError(text % {"one": one, "other": other}, self.table.unknown_headings)
        for name, heading in zip(names, header, strict=True):
            if name:
                self.table.headings[name] = heading
            elif heading and heading not in self.table.ignored_columns:
                self.table.ignored_columns.append(heading)
        return names

    def add(self, page: pages.Page, header_number: int, tab: str) -> None:
        names: list[str] = []
        for count, (number, cells) in enumerate(page.rows(), len(self.table.rows)):
            if count > MAX_ROWS:
                raise SheetError(_("The table has more than %(limit)s rows.") % {"limit": translation.number(MAX_ROWS)})
            if number < header_number:
                continue
            if not names or self.merit(cells) > 1 or self._names(cells) == names:
                names = self._adopt(cells)
            elif any(cells[len(names) :]):
                place = _place(tab, number)
                raise SheetError(
                    _("%(place)s has more cells than the header. Put quotes around text with a separator.")
                    % {"place": place}
                )
            elif any(
                (named := {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}).values()
            ):
                is_lone = len(named) > 1 and sum(map(bool, cells)) == 1
                self.table.rows.append(Row(number, named, tab, is_lone))


def read(data: bytes, columns: Columns, required: Sequence[Sequence[str]], chosen: Choices | None = None) -> Table:
    """The rows, of every tab, under a line that holds a heading from each group in `required`."""
    if len(data) > MAX_BYTES:
        raise SheetError(_("The file is larger than 5 MB."))
    if not data.strip():
        raise SheetError(_("The file is empty."))
    reader = _Reader(columns, required, chosen or {})
    tabs = [(page, *reader.header_of(page)) for page in pages.read(io.BytesIO(data), reader.merit) if any(page.rows())]
    # Beside fuller tables, a tab with only a Name column is likelier to be the staff or the relatives.
    enough = min(2, max((merit for _page, merit, _number in tabs), default=0))
    if not enough:
        wanted = _(" and ").join(f"“{group[0]}”" for group in required)
        opening = (cells for page, *_header in tabs[:1] for _number, cells in islice(page.rows(), _MAX_TITLE_ROWS))
        fullest = max(opening, key=lambda cells: sum(map(bool, cells)), default=[])
        text = _("No header row was found. It needs at least %(wanted)s.") % {"wanted": wanted}
        raise HeaderError(text, reader.unknown(fullest))
    is_several = sum(merit >= enough for _page, merit, _number in tabs) > 1
    for page, merit, number in tabs:
        if merit >= enough:
            reader.add(page, number, page.title if is_several else "")
        else:
            reader.table.ignored_tabs.append(page.title)
    if not reader.table.rows:
        raise SheetError(_("The table has a header, but no rows."))
    return reader.table
