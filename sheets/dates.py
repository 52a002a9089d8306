"""Dates as people type them. The order of day and month is never guessed."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal

from dateutil import parser

Order = Literal["dmy", "mdy"]
_NUMERIC = re.compile(r"(\d{1,2})\s*[./-]\s*(\d{1,2})\s*[./-]\s*(\d{4}|\d{2})\b")
_YEAR_FIRST = re.compile(r"\d{4}[./-]|\d{8}")


class DateError(ValueError):
    pass


class AmbiguousDateError(DateError):
    pass


def evident_order(texts: Iterable[str]) -> Order | None:
    """The order that a table's own dates prove, as 25/03/2026 does."""
    pairs = [(int(m[1]), int(m[2])) for text in texts if (m := _NUMERIC.match(text))]
    day_first, month_first = any(a > 12 for a, _ in pairs), any(b > 12 for _, b in pairs)
    return None if day_first == month_first else "dmy" if day_first else "mdy"


def parse(text: str, order: Order | None) -> date:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise DateError(f"“{text}” is a spreadsheet’s day number. Format the column as dates, and save it again.")
    numeric = _NUMERIC.match(text)
    if numeric and order is None and int(numeric[1]) != int(numeric[2]):
        raise AmbiguousDateError(f"“{text}” could have the day or the month first.")
    day_first = order != "mdy" and not _YEAR_FIRST.match(text)
    try:
        # Two different defaults show up a date that leaves out its day, month or year.
        first, second = (
            parser.parse(text[:60], default=default, ignoretz=True, dayfirst=day_first).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
        )
    except (ValueError, OverflowError):
        raise DateError(f"“{text}” is not a date.") from None
    if first != second or first.year < 1900:
        raise DateError(f"“{text}” needs a day, a month and a year.")
    if numeric and first.day != int(numeric[1 if day_first else 2]):
        raise DateError(f"“{text}” does not have the {'day' if day_first else 'month'} first, as the others do.")
    return first
