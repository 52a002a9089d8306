"""One file being read, and the checks that every value passes on its way out."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, Literal

from core import translation
from core.translation import gettext as _
from core.translation import gettext_noop
from risk.feeds.types import (
    PRESSURES,
    AmbiguousDateOrderError,
    FeedError,
    Kind,
    Options,
    Reading,
    Report,
    Span,
    printable,
)
from sheets import dates, times

_MAX_DISTINCT_DATES = 100_000

Noun = Literal["row", "line", "record", "resource", "entry", "point", "hour"]
Place = tuple[Noun, int | str]
"""Where a value stands in its file, such as ("row", 3). It is put into words only if the value is refused."""
_PLACES: dict[Noun, tuple[str, str]] = {
    "row": (gettext_noop("Row %(number)s"), gettext_noop("%(part)s, row %(number)s")),
    "line": (gettext_noop("Line %(number)s"), gettext_noop("%(part)s, line %(number)s")),
    "record": (gettext_noop("Record %(number)s"), gettext_noop("%(part)s, record %(number)s")),
    "resource": (gettext_noop("Resource %(number)s"), gettext_noop("%(part)s, resource %(number)s")),
    "entry": (gettext_noop("Entry %(number)s"), gettext_noop("%(part)s, entry %(number)s")),
    "point": (gettext_noop("Point %(number)s"), gettext_noop("%(part)s, point %(number)s")),
    "hour": (gettext_noop("The hour from %(number)s"), gettext_noop("%(part)s, the hour from %(number)s")),
}


@dataclass(frozen=True)
class Source:
    file: IO[bytes]
    name: str
    options: Options
    report: Report
    tick: Callable[[], None] = lambda: None
    """Tells the caller how far the reading has got."""
    within: str = ""
    """Names the part of an archive or workbook, for messages."""
    wear_checked: set[str] = field(default_factory=set)
    """Devices whose readers have already left out the time when they were not worn."""
    on_utc: set[str] = field(default_factory=set)
    """Devices whose times one file of an archive has shown to be UTC."""

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name.replace("\\", "/")).stem

    def head(self, size: int) -> bytes:
        self.file.seek(0)
        return self.file.read(size)

    def found(self, format_name: str) -> None:
        if format_name not in self.report.formats:
            self.report.formats.append(format_name)

    def refuse(self, where: Place, why: object) -> None:
        noun, number = where
        place = _(_PLACES[noun][bool(self.within)]) % {"part": self.within, "number": number}
        self.report.refuse(place, str(why))

    def skip(self, what: str) -> None:
        self.report.skipped[what] += 1

    def checked(
        self,
        where: Place,
        time: datetime,
        values: Mapping[Kind, float],
        device: str,
        span: Span = Span.MOMENT,
        person: str = "",
    ) -> Iterator[Reading]:
        """Yields a reading for each value that can be true, and refuses the rest. A pressure stands or falls whole."""
        bad = {kind: why for kind, value in values.items() if (why := kind.objection(value))}
        for high, low in PRESSURES:
            if high in values and low in values:
                if why := bad.get(high) or bad.get(low):
                    bad[high], bad[low] = why, ""
                elif values[high] <= values[low]:
                    pressure = f"{values[high]:g}/{values[low]:g}"
                    bad[high] = _("%(pressure)s is not possible: systolic must be the higher.") % {"pressure": pressure}
                    bad[low] = ""
        person, device = printable(person[:200]), printable(device[:100])
        for kind, value in values.items():
            if kind not in bad:
                part_of_day = kind.adds_up and span is Span.MOMENT
                yield Reading(person, time, kind, value, device, Span.INTERVAL if part_of_day else span)
            elif bad[kind]:
                self.refuse(where, bad[kind])

    def clock(self, cells: Callable[[], Iterable[str]], stated: dates.Order | None = None) -> times.Clock:
        """`cells` gives all the file's dates. It is called only if one of them has an order to settle."""
        return times.Clock(self.options.zone, _DateOrder(self, cells, stated).of)


@dataclass
class _DateOrder:
    source: Source
    cells: Callable[[], Iterable[str]]
    stated: dates.Order | None
    """By the file itself, as in a heading “Date (dd/mm/yyyy)”."""

    def _distinct(self) -> list[str]:
        texts: dict[str, None] = {}
        for cell in self.cells():
            if text := dates.numeric_part(times.day_text(cell)):
                texts[text] = None
            if len(texts) > _MAX_DISTINCT_DATES:
                raise FeedError(
                    _("The file has more than %(limit)s different dates.")
                    % {"limit": translation.number(_MAX_DISTINCT_DATES)}
                )
        return list(texts)

    @cached_property
    def _order(self) -> dates.Order | None:
        texts, chosen = self._distinct(), self.source.options.date_order
        if (chosen or self.stated) == "ymd":
            return "ymd" if any(map(dates.has_short_year, texts)) else dates.doubtful_order(texts)
        if chosen and (text := dates.contradiction(texts, chosen)):
            if chosen == "dmy":
                raise FeedError(
                    _("“%(text)s” cannot have the day first. Choose the other date order, or correct it.")
                    % {"text": text}
                )
            raise FeedError(
                _("“%(text)s” cannot have the month first. Choose the other date order, or correct it.")
                % {"text": text}
            )
        if not chosen and self.stated and not dates.contradiction(texts, self.stated):
            return self.stated
        tomorrow = datetime.now(self.source.options.zone).date() + timedelta(days=1)
        if not chosen and dates.may_be_year_first(texts, tomorrow):
            raise AmbiguousDateOrderError(next(filter(dates.has_short_year, texts)), may_be_year_first=True)
        return chosen or dates.doubtful_order(texts)

    def of(self, text: str) -> dates.Order | None:
        order, proven = self._order, dates.proven_order(text)
        if order == "ymd":
            return order
        if order is None and dates.is_ambiguous(text):
            raise AmbiguousDateOrderError(text)
        if order and proven and proven != order:
            self.source.report.note(
                _("The file mixes day-first and month-first dates. Check the dates that were read.")
            )
        return proven or order
