"""A short list, such as that of the staff or the cameras, as rows of text."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from core.translation import gettext as _
from sheets import columns, isolation
from sheets.cells import printable
from sheets.columns import Choices, Columns, Row
from sheets.errors import SheetError

MAX_ROWS = 500


@dataclass
class Listing:
    rows: list[Row] = field(default_factory=list)
    problem: str = ""
    unknown_headings: list[str] = field(default_factory=list)


def _parse(data: bytes, known: Columns, required: Sequence[Sequence[str]], chosen: Choices) -> Listing:
    try:
        table = columns.read(data, known, required, chosen)
        if len(table.rows) > MAX_ROWS:
            raise SheetError(_("The list has more than %(limit)s rows. Split it up.") % {"limit": MAX_ROWS})
    except SheetError as error:
        return Listing([], printable(str(error)), list(map(printable, columns.headings_behind(error))))
    return Listing(table.rows, "", list(map(printable, table.unknown_headings)))


def read(data: bytes, known: Columns, required: Sequence[Sequence[str]], chosen: Choices) -> Listing:
    """In a child process, within limits of memory and time."""
    try:
        found = isolation.answer(__name__, data, {"known": known, "required": required, "chosen": chosen})
    except SheetError as error:
        return Listing(problem=str(error))
    return Listing(**found | {"rows": [Row(**row) for row in found["rows"]]})


if __name__ == "__main__":
    isolation.say("list", asdict(_parse(sys.stdin.buffer.read(), **isolation.job())))
