"""A resident's score, vital signs, activity and falls, drawn on one axis of days."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from residents.models import Resident, Site
from risk.charts import table
from risk.inference.bands import Band
from risk.inference.dbn import Minutes
from risk.inference.fuzzy import Range
from risk.scoring import days, falls
from risk.scoring.days import Summary
from risk.scoring.timeline import STALE_AFTER_DAYS

_DATES_SHOWN = 5


class Tick(NamedTuple):
    label: str
    at: str
    """As a percentage of the way along, or down."""


@dataclass
class Panel:
    """One plot of the chart. Its paths run from 0 to 100 each way."""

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

    def draw(self, css: str, values: Mapping[date, tuple[str, float]]) -> None:
        """Takes each day's place along the axis and its value. The line breaks where the feed had gone stale."""
        points = {day: f"{x} {self.y(value)}" for day, (x, value) in sorted(values.items())}
        gaps = [(day - before).days for before, day in pairwise([date.min, *points])]
        line = "".join(f"{'LM'[gap > STALE_AFTER_DAYS]}{at}" for gap, at in zip(gaps, points.values(), strict=True))
        self.paths += [(f"line {css}", line), (f"dots {css}", "".join(f"M{at}h0" for at in points.values()))]
        self.is_empty &= not points


def _hours_up(summary: Summary) -> tuple[str, float] | None:
    """What a device timed, or else what the camera did, and which of them it was. Never an estimate."""
    figures = summary.figures
    if worn := [figures[f"{name}_min"] for name in Minutes._fields if f"{name}_min" in figures]:
        return "worn" if summary.worn else "uncounted", sum(worn) / 60
    if "day_on_feet_min" in figures:
        return "seen", figures["day_on_feet_min"] / 60
    return ("seen", (figures["room_standing_min"] + figures["room_walking_min"]) / 60) if summary.seen else None


class Chart:
    def __init__(self, resident: Resident, site: Site, last: date, length: int) -> None:
        self.first, self.last, self._length = last - timedelta(days=length - 1), last, length
        summaries = days.between([resident.pk], self.first, last, site)[resident.pk]
        scores = dict(resident.scores.filter(day__range=(self.first, last)).values_list("day", "value"))
        own_falls = [
            fall for fall in falls.since(self.first, site, [resident.pk]).get(resident.pk, []) if fall[0] <= last
        ]
        self.falls = [(f"{self._x(day)}%", only_possible) for day, only_possible in own_falls if day >= self.first]
        self.headings, self.rows = table.by_day(summaries, scores, own_falls)
        self.panels = [
            self._scores({day: value for day, value in scores.items() if value is not None}),
            self._signs(_("Blood pressure, mmHg"), summaries, ("systolic", "diastolic"), (60, 160), 20),
            self._signs(_("Pulse, per minute"), summaries, ("heart_rate",), (50, 100), 10),
            self._signs(_("Oxygen saturation, %"), summaries, ("spo2",), (90, 100), 2),
        ]
        self.panels += self._activity(summaries)
        figures = {day: summary.figures for day, summary in summaries.items()}
        for title, name, usual in (
            (_("Walking speed, m/s"), "walking_speed", (0, 1)),
            (_("Highest temperature, °C"), "temperature_highest", (35, 39)),
        ):
            if values := {day: own[name] for day, own in figures.items() if name in own}:
                self.panels.append(self._figure(title, values, usual))
        step = (length - 1) // _DATES_SHOWN + 1
        dates = (last - timedelta(days=ago) for ago in range(0, length, step))
        self.dates = [Tick(date_format(day, _("j M")), f"{self._x(day)}%") for day in dates]

    def marks(self, marked: Iterable[date]) -> list[str]:
        """The places along the axis of those of the days that are on it."""
        return [f"{self._x(day)}%" for day in marked if self.first <= day <= self.last]

    def _x(self, day: date, within: float = 0.5) -> str:
        return f"{100 * ((day - self.first).days + within) / self._length:.2f}"

    def _line(self, panel: Panel, css: str, values: Mapping[date, float]) -> None:
        panel.draw(css, {day: (self._x(day), value) for day, value in values.items()})

    def _scores(self, scores: Mapping[date, float]) -> Panel:
        panel = Panel(_("Score"), 0, 100)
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

    def _figure(self, title: str, values: Mapping[date, float], usual: tuple[int, int]) -> Panel:
        panel = Panel(title, math.floor(min(*usual, *values.values())), math.ceil(max(*usual, *values.values())))
        panel.rule((panel.bottom, (panel.bottom + panel.top) / 2, panel.top))
        self._line(panel, "", values)
        return panel

    def _bars(self, title: str, values: Mapping[date, tuple[str, float]], step: int) -> Panel:
        top = step * math.ceil(max([step, *(value for _css, value in values.values())]) / step)
        panel = Panel(title, 0, top, is_empty=not values)
        panel.rule((0, top / 2, top))
        for css in ("worn", "seen", "uncounted"):
            bars = (
                f"M{self._x(day, 0.15)} 100V{panel.y(max(value, top / 50))}H{self._x(day, 0.85)}V100z"
                for day, (own_css, value) in values.items()
                if own_css == css
            )
            panel.paths.append((f"bar {css}", "".join(bars)))
        return panel

    def _activity(self, summaries: Mapping[date, Summary]) -> list[Panel]:
        hours = {day: own for day, summary in summaries.items() if (own := _hours_up(summary))}
        steps = {
            day: ("worn" if summary.worn else "uncounted", summary.figures["steps"] / 1000)
            for day, summary in summaries.items()
            if "steps" in summary.figures
        }
        panels = [self._bars(_("Steps, in thousands"), steps, 2)] if steps else []
        if hours or not steps:
            panels.append(self._bars(_("Hours timed on their feet"), hours, 2))
        return panels
