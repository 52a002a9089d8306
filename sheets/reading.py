"""Finds the header in a table, and names each row's cells by it."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from sheets.pages import NOT_UTF8, SEPARATORS, SheetError, cell_text, workbook

MAX_BYTES = 5_000_000
MAX_ROWS = 20_000
_MAX_COLUMNS = 200
_MAX_TITLE_ROWS = 30

Columns = Mapping[str, Collection[str]]
"""Each column's name, and the other headings that it goes by."""
Grid = list[list[str]]


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet would show it."""
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


@dataclass(frozen=True)
class Table:
    rows: Sequence[Row]
    ignored_columns: tuple[str, ...]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).casefold()


def _csv_grids(data: bytes) -> Iterator[Grid]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SheetError(NOT_UTF8) from None
    for delimiter in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            yield list(islice(reader, MAX_ROWS + 1))
        except csv.Error as error:
            raise SheetError(f"Line {reader.line_num} cannot be read as CSV: {error}.") from error


def _xlsx_grids(data: bytes) -> list[Grid]:
    with workbook(io.BytesIO(data)) as book:
        pages = (p.iter_rows(max_col=_MAX_COLUMNS, values_only=True) for p in book.worksheets[:10])
        return [[list(map(cell_text, row)) for row in islice(page, MAX_ROWS + 1)] for page in pages]


def _rows(grid: Grid, header_index: int, names: Sequence[str | None]) -> list[Row]:
    if len(grid) > MAX_ROWS:
        raise SheetError(f"The table has more than {MAX_ROWS:,} rows.")
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise SheetError(f"Two columns both mean “{twice}”. Remove or rename one.")
    rows = []
    for number, cells in enumerate(grid[header_index + 1 :], header_index + 2):
        if any(cell.strip() for cell in cells[len(names) :]):
            raise SheetError(f"Row {number} has more cells than the header. Put quotes around text with a separator.")
        named = {name: cell.strip() for name, cell in zip(names, cells, strict=False) if name}
        if any(named.values()) and cells != grid[header_index]:
            rows.append(Row(number, named))
    if not rows:
        raise SheetError("The table has a header, but no rows.")
    return rows


def read(data: bytes, columns: Columns, required: Sequence[Sequence[str]]) -> Table:
    """The rows under the line that holds a heading from each group in `required`."""
    if len(data) > MAX_BYTES:
        raise SheetError("The file is larger than 5 MB.")
    if not data.strip():
        raise SheetError("The file is empty.")
    known = {_key(heading): name for name, others in columns.items() for heading in (name, *others)}
    headers = []
    for grid in _xlsx_grids(data) if data.startswith(b"PK\x03\x04") else _csv_grids(data):
        for index, cells in enumerate(grid[:_MAX_TITLE_ROWS]):
            names = [known.get(_key(cell)) for cell in cells[:_MAX_COLUMNS]]
            if all(set(group) & set(names) for group in required):
                ignored = tuple(cell for cell, name in zip(cells, names, strict=False) if cell.strip() and not name)
                headers.append((len(set(names) - {None}), grid, index, names, ignored))
    if not headers:
        wanted = " and ".join(f"“{group[0]}”" for group in required)
        raise SheetError(f"No header row was found. It needs at least {wanted}.")
    # A title can look like a one-column header, so the line that names the most columns wins.
    _, grid, index, names, ignored = max(headers, key=lambda header: header[0])
    return Table(_rows(grid, index, names), ignored)
