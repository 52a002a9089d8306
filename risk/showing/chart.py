"""A resident's score, vital signs, activity and falls, drawn on one axis of days."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import median
from typing import NamedTuple

from residents.models import Resident, Site
from risk.inference.bands import Band
from risk.inference.fuzzy import Range
from risk.scoring import days, falls
from risk.scoring.days import Summary
from risk.scoring.record import STALE_AFTER_DAYS

_DATES_SHOWN = 5


class Tick(NamedTuple):
    label: str
    at: str
    """As a percentage of the way along, or down."""


class Row(NamedTuple):
    day: date
    score: int | None
    summary: Summary
    falls: list[bool]


@dataclass
class Panel:
    """Its paths run from 0 to 100 each way."""

    title: str
    bottom: float
    top: float
    ticks: list[Tick] = field(default_factory=list)
    paths: list[tuple[str, str]] = field(default_factory=list)
    """Each one's class and its `d`."""
    is_empty: bool = True

    def y(self, value: float) -> str:
        return f"{100 - 100 * (value - self.bottom) / (self.top - self.bottom):.1f}"

    def rule(self, values: Iterable[float]) -> None:
        self.ticks = [Tick(f"{value:g}", f"{self.y(value)}%") for value in values]


def _paces(summaries: Mapping[date, Summary]) -> dict[date, str]:
    """Each day's pace in their room, against the middle of the same camera's days."""
    by_camera: dict[str, dict[date, float]] = defaultdict(dict)
    for day, summary in summaries.items():
        for name in (name for name in summary.figures if name.startswith("room_pace")):
            by_camera[name][day] = summary.figures[name]
    return {day: f"{pace / median(own.values()):.0%}" for own in by_camera.values() for day, pace in own.items()}


class Chart:
    def __init__(self, resident: Resident, site: Site, last: date, length: int) -> None:
        self.first, self.last, self._length = last - timedelta(days=length - 1), last, length
        summaries = days.between([resident.pk], self.first, last)[resident.pk]
        scores = dict(resident.scores.filter(day__range=(self.first, last)).values_list("day", "value"))
        own_falls = [
            fall for fall in falls.since(self.first, site, [resident.pk]).get(resident.pk, []) if fall[0] <= last
        ]
        self.falls = [(f"{self._x(day)}%", only_possible) for day, only_possible in own_falls if day >= self.first]
        self.rows = [
            Row(
                day,
                scores.get(day),
                summaries.get(day, Summary({}, None, None, {})),
                [p for d, p in own_falls if d == day],
            )
            for day in sorted({*summaries, *(d for d, v in scores.items() if v is not None), *dict(own_falls)})[::-1]
        ]
        self.has_camera = any(
            "room_on_feet_min" in s.figures or "night_risings" in s.figures for s in summaries.values()
        )
        self.paces = _paces(summaries)
        self.panels = [
            self._scores({day: value for day, value in scores.items() if value is not None}),
            self._signs("Blood pressure, mmHg", summaries, ("systolic", "diastolic"), (60, 160), 20),
            self._signs("Pulse, per minute", summaries, ("heart_rate",), (50, 100), 10),
            self._signs("Oxygen saturation, %", summaries, ("spo2",), (90, 100), 2),
            self._activity(summaries),
        ]
        step = (length - 1) // _DATES_SHOWN + 1
        dates = (last - timedelta(days=ago) for ago in range(0, length, step))
        self.dates = [Tick(f"{day.day} {day:%b}", f"{self._x(day)}%") for day in dates]

    def _x(self, day: date, within: float = 0.5) -> str:
        return f"{100 * ((day - self.first).days + within) / self._length:.2f}"

    def _line(self, panel: Panel, css: str, values: Mapping[date, float]) -> None:
        """It breaks where the feed had gone stale."""
        points = [(day, f"{self._x(day)} {panel.y(value)}") for day, value in sorted(values.items())]
        gaps = [(day - before).days for (before, _), (day, _) in zip([(date.min, ""), *points], points, strict=False)]
        line = "".join(f"{'LM'[gap > STALE_AFTER_DAYS]}{at}" for gap, (_, at) in zip(gaps, points, strict=True))
        panel.paths += [(f"line {css}", line), (f"dots {css}", "".join(f"M{at}h0" for _, at in points))]
        panel.is_empty &= not points

    def _scores(self, scores: Mapping[date, float]) -> Panel:
        panel = Panel("Score", 0, 100)
        panel.rule((0, 40, 70, 100))
        for band in Band:
            top = min(band.scores.stop, 100)
            panel.paths.append((f"zone {band.name.lower()}", f"M0 {panel.y(band.scores.start)}H100V{panel.y(top)}H0z"))
        self._line(panel, "score", scores)
        return panel

    def _signs(
        self, title: str, summaries: Mapping[date, Summary], names: tuple[str, ...], usual: tuple[int, int], step: int
    ) -> Panel:
        ranges: dict[str, dict[date, Range]] = {
            name: {day: s.signs[name] for day, s in summaries.items() if name in s.signs} for name in names
        }
        values = [*usual, *(value for own in ranges.values() for span in own.values() for value in span)]
        panel = Panel(title, math.floor(min(values) / step) * step, math.ceil(max(values) / step) * step)
        panel.rule((panel.bottom, (panel.bottom + panel.top) / 2, panel.top))
        for name, own in ranges.items():
            spans = "".join(f"M{self._x(day)} {panel.y(r.lowest)}V{panel.y(r.highest)}" for day, r in own.items())
            panel.paths.append((f"spread {name}", spans))
            self._line(panel, name, {day: span.middle for day, span in own.items()})
        return panel

    def _activity(self, summaries: Mapping[date, Summary]) -> Panel:
        minutes = {day: (sum(own), bool(s.worn)) for day, s in summaries.items() if (own := s.worn or s.seen)}
        hours = 2 * math.ceil(max([120, *(length for length, _ in minutes.values())]) / 120)
        panel = Panel("Hours on their feet", 0, hours, is_empty=not minutes)
        panel.rule((0, hours / 2, hours))
        for css, is_worn in (("worn", True), ("seen", False)):
            bars = (
                f"M{self._x(day, 0.15)} 100V{panel.y(max(length / 60, hours / 50))}H{self._x(day, 0.85)}V100z"
                for day, (length, by_device) in minutes.items()
                if by_device == is_worn
            )
            panel.paths.append((f"bar {css}", "".join(bars)))
        return panel
