"""Dates as people type them. The order of day and month is never guessed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date, datetime
from typing import Literal

from dateutil import parser

from core.translation import gettext as _
from sheets import vocabulary

Order = Literal["dmy", "mdy", "ymd"]
"""“ymd” matters only for years of two digits, since a year of four digits shows where it stands."""
_ORDERS: tuple[Order, ...] = ("dmy", "mdy")
_WEEKDAY = r"(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,\s]*)?"
_NUMERIC = re.compile(_WEEKDAY + r"(?P<a>\d{1,2})(?P<mark>[./\s-]+)(?P<b>\d{1,2})[./\s-]+(?P<year>\d{4}|\d{2})\b")
_YEAR_FIRST = re.compile(_WEEKDAY + r"(\d{4})(?:[./\s年-]+(\d{1,2})[./\s月-]+(\d{1,2})(?!\d)|(\d\d)(\d\d)(?!\d))")


class _SixLanguages(parser.parserinfo):
    MONTHS = [(*own, *others.split()) for own, others in zip(parser.parserinfo.MONTHS, vocabulary.MONTHS, strict=True)]  # type: ignore[misc]
    JUMP = [*parser.parserinfo.JUMP, "de", "del", "er"]


_WORDS = _SixLanguages()


class DateError(ValueError):
    pass


class AmbiguousDateError(DateError):
    pass


def numeric_part(text: str) -> str | None:
    """The date at the start of a text, if it is of the kind that has an order."""
    return match[0] if (match := _NUMERIC.match(text)) else None


def proven_order(text: str) -> Order | None:
    """The only order that this date can have, as with 25/03/2026."""
    match = _NUMERIC.match(text)
    if not match or (int(match["a"]) > 12) == (int(match["b"]) > 12):
        return None
    return "dmy" if int(match["a"]) > 12 else "mdy"


def is_ambiguous(text: str) -> bool:
    match = _NUMERIC.match(text)
    return bool(match and int(match["a"]) != int(match["b"]) and all(1 <= int(match[n]) <= 12 for n in "ab"))


def evident_order(texts: Iterable[str]) -> Order | None:
    """The order that a table's own dates prove."""
    proven = set(map(proven_order, texts)) - {None}
    return proven.pop() if len(proven) == 1 else None


def _by_mark(texts: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for text in texts:
        if match := _NUMERIC.match(text):
            groups[match["mark"].strip()].append(text)
    return list(groups.values())


def _is_unbroken(texts: Iterable[str], order: Order) -> bool:
    days = set()
    for text in texts:
        with suppress(DateError):
            days.add(parse(text, proven_order(text) or order))
    return bool(days) and (max(days) - min(days)).days == len(days) - 1


def doubtful_order(texts: Collection[str]) -> Order | None:
    """The order of those dates that could go either way, where the others settle it.

    A spreadsheet in the wrong locale respells only the dates that it understands, so 4/13/2016 proves nothing about
    04-12-2016. Such a mixed column is settled only if one order, and not the other, makes it an unbroken run of days.
    """
    orders = {evident_order(group) for group in _by_mark(texts) if any(map(is_ambiguous, group))}
    if len(orders) == 1 and None not in orders:
        return orders.pop()
    unbroken = [order for order in _ORDERS if _is_unbroken(texts, order)] if any(map(proven_order, texts)) else []
    return unbroken[0] if len(unbroken) == 1 else None


def contradiction(texts: Collection[str], order: Order) -> str | None:
    """A date which shows that `order` is wrong for the table, and not just for a stray row."""
    groups = _by_mark(texts)
    for group in groups:
        if evident_order(group) not in (order, None) and (len(groups) == 1 or any(map(is_ambiguous, group))):
            return next(filter(proven_order, group))
    return None


def stated_order(heading: str) -> Order | None:
    """From a heading such as “Date (dd/mm/yyyy)”."""
    if re.search(r"(?i)\byy[./-]mm[./-]dd", heading):
        return "ymd"
    pattern = re.search(r"(?i)\b(dd?|mm?)[./-](dd?|mm?)[./-]yy", heading)
    return None if not pattern else "dmy" if pattern[1][0] in "dD" else "mdy"


def has_short_year(text: str) -> bool:
    return bool((match := _NUMERIC.match(text)) and len(match["a"]) == len(match["year"]))


def may_be_year_first(texts: Collection[str], today: date) -> bool:
    """Whether that makes likelier dates, as with 26-03-14 and 26-03-15: within fewer years, or else more recent."""
    usual, year_first = [], []
    for text in filter(has_short_year, texts) if evident_order(texts) == "dmy" else ():
        with suppress(DateError):
            usual.append(parse(text, "dmy"))
        with suppress(DateError):
            year_first.append(parse(text, "ymd"))

    def unlikeliness(days: list[date]) -> tuple[int, int, bool, int]:
        return -len(days), (max(days) - min(days)).days // 365, max(days) > today, (today - min(days)).days

    return bool(usual and year_first) and max(year_first) <= today and unlikeliness(year_first) < unlikeliness(usual)


def _spelled(text: str, day_first: bool) -> date:
    # Two different defaults show up a date that leaves out its day, month or year.
    first, second = (
        parser.parse(text[:60], _WORDS, default=default, ignoretz=True, dayfirst=day_first).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
    )
    return first if first == second else date.min


def _check_order(text: str, order: Order | None) -> None:
    if order is None and is_ambiguous(text):
        raise AmbiguousDateError(_("“%(text)s” could have the day or the month first.") % {"text": text})
    if order in _ORDERS and proven_order(text) not in (order, None):
        if order == "dmy":
            raise DateError(_("“%(text)s” does not have the day first, as the others do.") % {"text": text})
        raise DateError(_("“%(text)s” does not have the month first, as the others do.") % {"text": text})


def parse(text: str, order: Order | None) -> date:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise DateError(
            _("“%(text)s” is a spreadsheet’s day number. Format the column as dates, and save it again.")
            % {"text": text}
        )
    if order == "ymd" and not has_short_year(text):
        order = None
    _check_order(text, order)
    try:
        if year_first := _YEAR_FIRST.match(text):
            day = date(*(int(part) for part in year_first.groups() if part))
        elif order == "ymd" and (short := _NUMERIC.match(text)):
            day = date(2000 + int(short["a"]), int(short["b"]), int(short["year"]))
        elif _NUMERIC.match(text) or re.search(r"[^\W\d]{3}", text):
            day = _spelled(text, (order or proven_order(text)) != "mdy")
        else:
            day = date.min
    except (ValueError, ArithmeticError):
        raise DateError(_("“%(text)s” is not a date.") % {"text": text[:60]}) from None
    if day.year < 1900:
        raise DateError(_("“%(text)s” needs a day, a month and a year.") % {"text": text[:60]})
    return day
