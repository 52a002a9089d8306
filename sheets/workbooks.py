"""The cells of an xlsx workbook, as text."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import IO, Any, NamedTuple
from xml.parsers import expat

from core import translation
from core.translation import gettext as _
from sheets.errors import SheetError

_MAX_UNPACKED_BYTES = 50_000_000
_MAX_RATIO, _ALWAYS_ALLOWED_BYTES = 200, 2_000_000
_MAX_CELLS = 3_000_000
_MAX_FILLED_COLUMNS = 1000
_EXCEL_COLUMNS = 16_384


def _too_many_cells() -> SheetError:
    return SheetError(
        _("The workbook has more than %(limit)s cells. Save it as CSV.") % {"limit": translation.number(_MAX_CELLS)}
    )


class Merged(str):
    """The text of the cell above, with which this one is merged. It names each row, but is measured only once."""

    __slots__ = ()


class Tab(NamedTuple):
    title: str
    filled_rows: list[tuple[int, list[str]]]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """All of one width, so that a note beside the table is a column with no heading."""
        width = max((len(cells) for _, cells in self.filled_rows), default=0)
        return ((number, cells + [""] * (width - len(cells))) for number, cells in self.filled_rows)


class _Survey:
    """A quick pass before openpyxl's, which builds a whole row at once and, when streaming, drops merged ranges."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.merged: dict[str, list[str]] = defaultdict(list)
        self._member, self._cells, self._cells_in_row = "", 0, 0
        for self._member in (name for name in archive.namelist() if name.endswith(".xml")):
            parser = expat.ParserCreate()
            parser.StartElementHandler, parser.EntityDeclHandler = self._element, self._entity
            with archive.open(self._member) as part:
                while piece := part.read(1 << 20):
                    parser.Parse(piece)

    def _element(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        if name == "c":
            self._cells, self._cells_in_row = self._cells + 1, self._cells_in_row + 1
            if self._cells > _MAX_CELLS:
                raise _too_many_cells()
            if self._cells_in_row > _EXCEL_COLUMNS and "worksheets/" in self._member:
                raise SheetError(
                    _("A row of the workbook has more than %(limit)s cells.")
                    % {"limit": translation.number(_EXCEL_COLUMNS)}
                )
        elif name in ("row", "worksheet"):
            self._cells_in_row = 0
        elif name == "mergeCell":
            self.merged[self._member].append(attributes["ref"])

    def _entity(self, *_declaration: object) -> None:
        raise SheetError(_("The workbook declares XML entities, which no spreadsheet does."))


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value).strip()


def _cells(number: int, values: tuple[object, ...]) -> list[str]:
    beyond = values[_MAX_FILLED_COLUMNS:]
    if beyond.count(None) < len(beyond):
        raise SheetError(
            _("Row %(number)s has more than %(limit)s columns.")
            % {"number": number, "limit": translation.number(_MAX_FILLED_COLUMNS)}
        )
    cells = list(map(_text, values[:_MAX_FILLED_COLUMNS]))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _filled(worksheets: Iterable[Any]) -> Iterator[tuple[Any, list[tuple[int, list[str]]]]]:
    cost = 0
    for worksheet in worksheets:
        # Some programs write a wrong size, which would cut the table short.
        worksheet.reset_dimensions()
        rows = []
        for number, values in enumerate(worksheet.iter_rows(values_only=True), 1):
            # A row's number and its last column can make openpyxl invent cells that the file does not list.
            cost += 1 + min(len(values), _MAX_FILLED_COLUMNS) + len(values) // 50
            if cost > _MAX_CELLS:
                raise _too_many_cells()
            if cells := _cells(number, values):
                rows.append((number, cells))
        yield worksheet, rows


def _fill_merged(rows: list[tuple[int, list[str]]], ranges: list[str]) -> None:
    """Downwards only. A title that is merged across the page stays one cell."""
    from openpyxl.utils import range_boundaries

    place_of = {number: place for place, (number, _) in enumerate(rows)}
    for column, top, _last_column, bottom in map(range_boundaries, ranges):
        if not (column and bottom and top in place_of):
            continue
        place = place_of[top]
        text = "".join(rows[place][1][column - 1 : column])
        while text and (place := place + 1) < len(rows) and rows[place][0] <= bottom:
            cells = rows[place][1]
            cells += [""] * (column - len(cells))
            cells[column - 1] = Merged(text)


def _check_size(archive: zipfile.ZipFile, packed_bytes: int) -> None:
    unpacked_bytes = sum(entry.file_size for entry in archive.infolist())
    if unpacked_bytes > _MAX_UNPACKED_BYTES:
        raise SheetError(_("The workbook unpacks to more than 50 MB."))
    if unpacked_bytes > max(_ALWAYS_ALLOWED_BYTES, _MAX_RATIO * packed_bytes):
        raise SheetError(
            _("The workbook unpacks to more than %(limit)s times its size, as a zip bomb does.") % {"limit": _MAX_RATIO}
        )


def tabs(file: IO[bytes]) -> list[Tab]:
    import openpyxl

    found = []
    try:
        archive = zipfile.ZipFile(file)
        _check_size(archive, file.seek(0, 2))
        merged = _Survey(archive).merged
        for worksheet, rows in _filled(openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets):
            _fill_merged(rows, merged[worksheet._worksheet_path])
            found.append(Tab(worksheet.title, rows))
    except SheetError:
        raise
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each raise their own.
        raise SheetError(_("The file is damaged, or is not an xlsx workbook.")) from error
    return found
