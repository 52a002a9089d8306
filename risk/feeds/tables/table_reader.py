"""Any table of dated readings: a care home's own sheet, and most makers' CSV exports."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta, tzinfo
from functools import cache, partial

from core.translation import gettext as _
from core.translation import gettext_noop
from risk.feeds.source import Noun, Place, Source
from risk.feeds.tables import cells as cell_values
from risk.feeds.tables import headings
from risk.feeds.tables.headings import Measure, Role
from risk.feeds.tables.layouts import Column, Layout, Tables
from risk.feeds.tables.people import People
from risk.feeds.types import FeedError, Kind, QuestionError, Reading, Span
from sheets import times
from sheets.pages import Page
from sheets.workbooks import Merged

_SUMMARY = re.compile(r"(?i)(grand |sub)?totals?:?|(averages?|avg|mean|sum|min(imum)?|max(imum)?):?")
# What oximeters write while they are off the finger.
_NO_SIGNAL: dict[Kind, set[int]] = {Kind.SPO2: {0, 127, 255, 65535}, Kind.HEART_RATE: {0, 255, 511, 65535}}
_FITBIT_NO_SIGNAL = {Kind.SPO2: {50}}
_STOOD = headings.UPRIGHT | {"st", "std"}
_DID_NOT = frozenset(["unable", "not", "cannot", "can", "refused", "declined"])
_WITHINGS_NAMES = re.compile(r"(?i)(aggregates|manual|raw)_|bp$")
_STAMPED_DAY = re.compile(r"(\d{4}-\d\d-\d\d)T00:00:00(\.0+)?Z")
_HEADED_ZONE = re.compile(r"(?<![A-Z])(UTC|GMT)\b( ?[+-] ?\d{1,2}(:?\d\d)?)?")
_PASSED_OVER = gettext_noop("rows under a later header that has no column of readings")
_KIND_ORDER = {kind: place for place, kind in enumerate(Kind)}

_Taken = tuple[str, str, int, bool]
"""The day heading, round, seconds later and averaging that the values of a row share."""


def _tables(source: Source) -> Tables:
    # Google Fit names each day's file after the day, and gives only times inside.
    return Tables(source.stem if re.fullmatch(r"\d{4}-\d\d-\d\d", source.stem) else "")


def _date_cells(source: Source, page: Page) -> Iterator[str]:
    tables = _tables(source)
    for layout, _number, cells in tables.data(page.rows()):
        yield layout.cell(cells, Role.DATE) or layout.cell(cells, Role.TIME)
        if Role.DATE not in layout.roles:
            yield tables.titles.get(Role.DATE, "")
            yield from (column.day for column in layout.columns if column.day)


def _has_stamped_days(source: Source, page: Page) -> bool:
    """Fitbit's daily files write each day as its midnight in UTC, wherever the wearer lives."""
    days = set()
    for cell in filter(None, _date_cells(source, page)):
        if not _STAMPED_DAY.fullmatch(cell):
            return False
        days.add(cell)
    return len(days) > 1 or "daily" in headings.words(source.stem)


class _Table:
    def __init__(
        self,
        source: Source,
        layout: Layout,
        clock: times.Clock,
        people: People,
        noun: Noun,
        has_stamped_days: Callable[[], bool],
    ) -> None:
        if layout.clash:
            raise FeedError(layout.clash)
        self.source, self.layout, self._clock, self._people, self._noun = source, layout, clock, people, noun
        self._width, self._has_stamped_days = len(layout.header), has_stamped_days
        self._is_fitbit_daily = source.stem.casefold().startswith("daily") and (
            layout.heading(Role.DATE).casefold() == "timestamp" and not layout.says_who and has_stamped_days()
        )
        self._kind_in_name = headings.kind_in_name(source.stem)
        kinds = {kind for column in layout.columns if column.measure for kind in column.measure.kinds}
        self._is_resting_pulse = self._kind_in_name is Kind.RESTING_HEART_RATE and kinds == {Kind.HEART_RATE}
        self._is_oximeter = Kind.SPO2 in kinds and kinds <= _NO_SIGNAL.keys() and not layout.says_who
        self._no_signal = _NO_SIGNAL if self._is_oximeter else {}
        if source.stem.casefold().startswith("minute spo2"):
            self._no_signal = _FITBIT_NO_SIGNAL
        elif self._is_fitbit_daily:
            self._no_signal = {kind: {0} for kind in Kind if not kind.adds_up}
        self._device = layout.maker or self._maker_by_name()
        zone = _HEADED_ZONE.search(f"{layout.heading(Role.DATE)} {layout.heading(Role.TIME)}".upper())
        self._zone_name = zone[0].replace(" ", "") if zone else ""
        source.found(self._device.partition(" (")[0])
        if ignored := layout.ignored:
            source.report.unknown_headings |= dict.fromkeys(h[:100] for h in ignored[:30] if not headings.meaning(h))
            source.report.note(
                _("Columns not used: %(columns)s.") % {"columns": ", ".join(heading[:40] for heading in ignored[:30])}
            )

    def _maker_by_name(self) -> str:
        if self._is_fitbit_daily or "fitbit" in self.source.name.casefold():
            return "Fitbit (table)"
        if _WITHINGS_NAMES.match(self.source.stem):
            return "Withings"
        return gettext_noop("Oximeter") if self._is_oximeter else gettext_noop("Sheet")

    def readings(self, number: int, cells: list[str], titles: dict[Role, str]) -> Iterator[Reading]:
        where = (self._noun, number)
        if self._is_summary(cells):
            self.source.skip(gettext_noop("rows of totals or averages"))
            return
        try:
            if any(cells[self._width :]):
                raise ValueError(_("It has more cells than the header. Put quotes around text with a separator."))
            groups = self._values(where, cells)
            person = self._people.of(self.layout, number, cells, titles) if groups else ""
            device = self.layout.cell(cells, Role.DEVICE) or self._device
            for (day, round_name, later_s, average), values in groups.items():
                moment = self._moment(cells, day, titles.get(Role.DATE, ""), round_name)
                time = moment.time + timedelta(seconds=later_s)
                for whole_day, some in _by_span(values, average or self._is_fitbit_daily, moment.has_time):
                    yield from self.source.checked(
                        where, time, dict(sorted(some.items(), key=_kind_order)), device, whole_day, person
                    )
        except ValueError as error:
            self.source.refuse(where, error)

    def _is_summary(self, cells: list[str]) -> bool:
        """Max and Min are names too. Their rows have a date or a time, where the table has a place for one."""
        first = next(filter(None, cells))
        if first.casefold() in ("max", "min") and self.layout.says_who:
            when = [self.layout.cell(cells, role) for role in (Role.DATE, Role.TIME) if role in self.layout.roles]
            return bool(when) and all(cell == first or cell_values.is_blank(cell) for cell in when)
        return bool(_SUMMARY.fullmatch(first))

    def _moment(self, cells: list[str], day: str, titled_day: str, round_name: str) -> times.Moment:
        day = day or self.layout.cell(cells, Role.DATE)
        time = self.layout.cell(cells, Role.TIME)
        time = "" if cell_values.is_blank(time) else time
        self._check_short_time(time)
        if (half := self.layout.cell(cells, Role.HALF)).casefold() in ("am", "pm"):
            if not time and ":" in day:
                day = f"{day} {half}"
            elif not time[-1:].isalpha():
                time = f"{time} {half}".strip()
        if not day and Role.DATE not in self.layout.roles:
            has_day = time.casefold() not in headings.ROUNDS and times.day_text(times.in_full(time))
            day, time = (time, "") if has_day else (titled_day, time)
        if time.casefold() in headings.ROUNDS or (round_name and not time):
            round_name = time.casefold() or round_name
            time = headings.ROUNDS[round_name]
            self.source.report.note(_("“%(round)s” was taken as %(time)s.") % {"round": round_name, "time": time})
        if (stamped := _STAMPED_DAY.fullmatch(day)) and self._has_stamped_days():
            day = stamped[1]
        return self._clock.read(day, time, self._row_zone(cells))

    def _check_short_time(self, time: str) -> None:
        if time.isdecimal() and len(time) < 3 and self.layout.heading(Role.TIME).casefold() == "round":
            raise ValueError(_("“%(time)s” is a round’s number. Give its time of day, such as 08:30.") % {"time": time})
        if re.fullmatch(r"\d\d?[.,][1-5]", time):
            self.source.report.note(_("A time such as 8.3 was taken as hours and minutes: 08:30."))

    def _row_zone(self, cells: list[str]) -> tzinfo | None:
        name = self._zone_name or self.layout.cell(cells, Role.ZONE)
        return None if cell_values.is_blank(name) else times.zone_named(name)

    def _values(self, where: Place, cells: list[str]) -> dict[_Taken, dict[Kind, float]]:
        groups: dict[_Taken, dict[Kind, float]] = defaultdict(dict)
        posture = set(headings.words(self.layout.cell(cells, Role.POSTURE)))
        standing = bool(posture & _STOOD) and posture.isdisjoint(_DID_NOT)
        for column in self.layout.columns:
            cell = cells[column.index] if column.index < len(cells) else ""
            if isinstance(cell, Merged) or cell_values.is_blank(cell):
                continue
            if not (measure := column.measure or self._measure(column, cell, cells)):
                continue
            # In German and Dutch, RR is the blood pressure, after Riva-Rocci.
            if measure.name == "rr" and cell_values.is_pair(cell):
                measure = replace(measure, kinds=headings.PRESSURE)
            if self._is_resting_pulse and measure.kinds == (Kind.HEART_RATE,):
                measure = replace(measure, kinds=(Kind.RESTING_HEART_RATE,))
            try:
                values = cell_values.values(cell, measure.standing() if standing else measure)
            except ValueError as error:
                self.source.refuse(where, error)
                continue
            for kind, value in values.items():
                if value in self._no_signal.get(kind, ()):
                    self.source.skip(gettext_noop("values from while the device had no signal"))
                    continue
                group = groups[column.day, measure.round, measure.later_s, measure.average]
                group[kind] = round(value + group.get(kind, 0), 4) if kind.unit == "min" else value
        return groups

    def _measure(self, column: Column, cell: str, cells: list[str]) -> Measure | None:
        """For a column that is headed only “value”, or with a day."""
        unit = self.layout.cell(cells, Role.UNIT)
        if Role.MEASURE in self.layout.roles:
            name = self.layout.cell(cells, Role.MEASURE)
            if not name:
                raise ValueError(_("It does not say what was measured."))
            found = headings.meaning(f"{name} ({unit})" if unit else name)
            if not isinstance(found, Measure):
                self.source.report.note(_("Rows of “%(name)s” were not used.") % {"name": name[:40]})
                return None
            return replace(found, unit=unit) if not cell_values.is_blank(unit) else found
        if cell_values.is_pair(cell):
            return Measure(headings.PRESSURE, unit=unit)
        if kind := self.source.options.kind or self._kind_in_name:
            return Measure((kind,), unit=unit)
        heading = self.layout.header[column.index]
        raise QuestionError(
            _("Neither the header nor the file’s name says what the column “%(heading)s” holds.")
            % {"heading": heading},
            "kind",
        )


def _kind_order(item: tuple[Kind, float]) -> int:
    """The same readings come out in the same order, however the columns are arranged."""
    return _KIND_ORDER[item[0]]


def _by_span(values: dict[Kind, float], average: bool, has_time: bool) -> Iterator[tuple[Span, dict[Kind, float]]]:
    if has_time:
        yield Span.MOMENT, values
        return
    daily = {kind: v for kind, v in values.items() if average or kind.adds_up or kind is Kind.RESTING_HEART_RATE}
    yield Span.MOMENT, {kind: value for kind, value in values.items() if kind not in daily}
    yield Span.DAY, daily


def read(source: Source, page: Page, owner: str = "", noun: Noun = "row") -> Iterator[Reading]:
    """`owner` is whom the page is about, if its rows and titles name nobody."""
    tables, table, people = _tables(source), None, People(page, partial(_tables, source), owner)
    # Shared by the page's tables, since settling the date order takes a pass over all of it.
    clock = cache(partial(source.clock, lambda: _date_cells(source, page)))
    has_stamped_days = cache(partial(_has_stamped_days, source, page))
    for layout, number, cells in tables.data(page.rows()):
        if table is None or table.layout.header != layout.header:
            table = _Table(source, layout, clock(layout.stated_order), people, noun, has_stamped_days)
        yield from table.readings(number, cells, tables.titles)
    if tables.passed_over:
        source.report.skipped[_PASSED_OVER] += tables.passed_over


def is_on(source: Source, page: Page) -> bool:
    try:
        return any(_tables(source).data(page.rows()))
    except FeedError:
        return False
