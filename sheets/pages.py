"""Streams the rows of a CSV file, or of each tab of a workbook, however many there are."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from openpyxl import Workbook

SEPARATORS = ",;\t|"
NOT_UTF8 = "The file is not UTF-8 text. Save it as “CSV UTF-8” or as xlsx."
_MAX_UNPACKED_BYTES = 50_000_000
_MAX_ROW_CHARACTERS = 130_000
_MAX_COLUMNS = 400
_MAX_CELLS = 3_000_000
_SAMPLE_CHARACTERS = 64_000
_SAMPLE_ROWS = 400

Rows = Iterator[tuple[int, list[str]]]
"""The rows that are not empty, numbered as a spreadsheet would show them, with their cells stripped."""


class SheetError(Exception):
    """The message is fit to show to a user."""


@dataclass(frozen=True)
class Page:
    title: str
    rows: Callable[[], Rows]
    """Starts from the top each time."""


class Cursor(io.RawIOBase):
    """Reads a file from the start, apart from its other readers, and leaves it open."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._file.tell() != self._position:
            self._file.seek(self._position)
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _text(file: IO[bytes]) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedReader(Cursor(file), 1 << 16), encoding="utf-8-sig", newline="")


def _csv_rows(file: IO[bytes], separator: str) -> Rows:
    number = row_characters = 0

    def lines() -> Iterator[str]:
        nonlocal row_characters
        for line in iter(partial(_text(file).readline, _MAX_ROW_CHARACTERS + 1), ""):
            row_characters += len(line)
            if row_characters > _MAX_ROW_CHARACTERS:
                raise SheetError(f"Row {number + 1} is longer than {_MAX_ROW_CHARACTERS:,} characters.")
            yield line.rstrip(" \r\n") + "\n"

    try:
        # Strict, or a quote that is never closed would swallow the rows after it without a word.
        for number, row in enumerate(csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True), 1):
            row_characters = 0
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
    except UnicodeDecodeError:
        raise SheetError(NOT_UTF8) from None
    except csv.Error as error:
        raise SheetError(f"Row {number + 1} cannot be read as CSV ({error}). Check its quotation marks.") from error


def csv_page(file: IO[bytes], headings_in: Callable[[list[str]], int]) -> Page:
    """Split by the separator that brings out the most headings in one row, or else the most cells."""
    try:
        sample = _text(file).read(_SAMPLE_CHARACTERS)
    except UnicodeDecodeError:
        raise SheetError(NOT_UTF8) from None
    if "\0" in sample[:20]:
        raise SheetError(NOT_UTF8)

    def merit(separator: str) -> tuple[int, int]:
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        rows = list(islice(reader, _SAMPLE_ROWS))
        return max(map(headings_in, rows), default=0), sum(map(len, rows))

    return Page("", partial(_csv_rows, file, max(SEPARATORS, key=merit)))


def cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value)


@contextmanager
def workbook(file: IO[bytes]) -> Iterator["Workbook"]:
    import openpyxl

    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > _MAX_UNPACKED_BYTES:
            raise SheetError("The workbook unpacks to more than 50 MB.")
        yield openpyxl.load_workbook(file, read_only=True, data_only=True)
    except SheetError:
        raise
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each raise their own.
        raise SheetError("The file is damaged, or is not an xlsx workbook.") from error


def workbook_pages(file: IO[bytes]) -> list[Page]:
    pages, cells_seen = [], 0
    with workbook(file) as book:
        for tab in book.worksheets:
            # Some programs write a wrong size, which would cut the table short.
            tab.reset_dimensions()
            rows = []
            for number, values in enumerate(tab.iter_rows(values_only=True), 1):
                cells_seen += 1 + min(len(values), _MAX_COLUMNS) + len(values) // 50
                if cells_seen > _MAX_CELLS:
                    raise SheetError(f"The workbook has more than {_MAX_CELLS:,} cells. Save it as CSV.")
                if any(cells := [cell_text(value).strip() for value in values[:_MAX_COLUMNS]]):
                    rows.append((number, cells))
            pages.append(Page(tab.title, rows.__iter__))
    return pages
