"""The one table reader. It streams the rows of a text file, or of each tab of a workbook."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO, Any

import charset_normalizer

from core import translation
from core.translation import gettext as _
from core.translation import gettext_noop
from sheets import workbooks
from sheets.errors import SheetError

_SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_NOT_TEXT = gettext_noop("The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as “CSV UTF-8” or as xlsx.")
_NOT_A_TABLE = {
    b"%PDF": gettext_noop("The file is a PDF. Export the table as CSV instead."),
    b"\xd0\xcf\x11\xe0": gettext_noop(
        "The file is an old xls workbook, or one with a password. Save it as xlsx or CSV."
    ),
    b"SQLite format 3": gettext_noop(
        "The file is a database, as from Health Connect or ActiLife (.agd). Export the table as CSV."
    ),
    b"\x89PNG": gettext_noop("The file is a picture."),
    b"\xff\xd8\xff": gettext_noop("The file is a picture."),
    b"\x1f\x8b": gettext_noop("The file is compressed with gzip. Unpack it first."),
}
_MAX_ROW_CHARACTERS = 130_000
# Excel can save all of a sheet's 1,048,576 rows, and some programs leave an empty one after each.
_SPARE_EMPTY_ROWS = 1_100_000
_ENCODING_SAMPLE_BYTES = 8_000_000
_SAMPLE_CHARACTERS = 64_000
_SAMPLE_ROWS = 400

Rows = Iterator[tuple[int, list[str]]]
"""The rows that are not empty, numbered as a spreadsheet would show them, with their cells stripped."""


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


def _encoding(file: IO[bytes]) -> str:
    file.seek(0)
    sample = file.read(_ENCODING_SAMPLE_BYTES)
    if len(sample) == _ENCODING_SAMPLE_BYTES:
        # An even number of bytes up to a line's end is whole characters in all three encodings.
        sample = sample[: (sample.rfind(b"\n") + 1) // 2 * 2]
    # A list of names is not prose. Judged as prose, some that are good UTF-8 come out as Windows-1252, so the
    # library is given next to nothing to judge, and chooses by which candidate decodes all of the bytes.
    match = charset_normalizer.from_bytes(
        sample, steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise SheetError(_(_NOT_TEXT))
    return match.encoding


def _lines(file: IO[bytes], encoding: str) -> Iterator[str]:
    text = io.TextIOWrapper(io.BufferedReader(Cursor(file), 1 << 16), encoding, newline="")
    try:
        for line in iter(partial(text.readline, _MAX_ROW_CHARACTERS + 1), ""):
            yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise SheetError(_(_NOT_TEXT)) from None


def _csv_rows(file: IO[bytes], encoding: str, separator: str) -> Rows:
    number = filled = row_characters = 0

    def lines() -> Iterator[str]:
        nonlocal row_characters
        for line in _lines(file, encoding):
            row_characters += len(line)
            if row_characters > _MAX_ROW_CHARACTERS:
                raise SheetError(
                    _("Row %(number)s is longer than %(limit)s characters. Check its quotation marks.")
                    % {"number": number + 1, "limit": translation.number(_MAX_ROW_CHARACTERS)}
                )
            yield line.rstrip(" \r\n") + "\n"

    try:
        # Strict, or a quote that is never closed would swallow the rows after it without a word.
        for number, row in enumerate(csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True), 1):
            row_characters = 0
            if any(cells := [cell.strip() for cell in row]):
                filled += 1
                yield number, cells
            elif number > _SPARE_EMPTY_ROWS + 2 * filled:
                raise SheetError(
                    _("The file has more than %(limit)s empty rows.") % {"limit": translation.number(_SPARE_EMPTY_ROWS)}
                )
    except csv.Error as error:
        raise SheetError(
            _(
                "Row %(number)s cannot be read as CSV. Check its quotation marks: one is never closed, or is "
                "out of place."
            )
            % {"number": number + 1}
        ) from error


def _sample(lines: Iterator[str]) -> list[str]:
    sample, characters = [], 0
    for line in islice(lines, _SAMPLE_ROWS):
        sample.append(line[: _SAMPLE_CHARACTERS - characters])
        if (characters := characters + len(line)) >= _SAMPLE_CHARACTERS:
            break
    return sample


def _csv_page(file: IO[bytes], headings_in: Callable[[list[str]], int]) -> Page:
    """Split by the separator that brings out the most headings in one row, or else the most cells."""
    file.seek(0)
    head = file.read(20)
    for start, refusal in _NOT_A_TABLE.items():
        if head.startswith(start):
            raise SheetError(_(refusal))
    encoding = _encoding(file)
    sample = _sample(_lines(file, encoding))
    if "\0" in "".join(sample)[:20]:
        raise SheetError(_(_NOT_TEXT))

    def merit(separator: str) -> tuple[int, int]:
        rows = list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
        return max(map(headings_in, rows), default=0), sum(map(len, rows))

    return Page("", partial(_csv_rows, file, encoding, max(_SEPARATORS, key=merit)))


def read(file: IO[bytes], headings_in: Callable[[list[str]], int]) -> list[Page]:
    """A workbook's tabs, or the one page of a text file. `headings_in` counts the known headings in a row."""
    file.seek(0)
    if file.read(4) == b"PK\x03\x04":
        return [Page(tab.title, tab.rows) for tab in workbooks.tabs(file)]
    return [_csv_page(file, headings_in)]
