"""The four measures of a resident's day, and a chart of each with a bar for every day."""

import math
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from cameras.states.figures import Figures, Hours, Totals

_WHOLE_FROM = 0.9
"""With less of a day known than this, its figures may well be too low, and its bar says so."""
_NOT_YET_COUNTED_S = 300


class Measure(NamedTuple):
    name: str
    """Of a figure in `Figures`."""
    title: StrOrPromise

    @property
    def is_time(self) -> bool:
        return self.name.endswith("_s")

    def of(self, figures: Figures) -> int:
        return int(getattr(figures, self.name))

    def in_words(self, value: int) -> str:
        return minutes(value) if self.is_time else str(value)

    def shown(self, figures: Figures) -> str:
        """Nought would be a claim, so a time of which nothing is known gets a dash."""
        return self.in_words(self.of(figures)) if figures.known_s else "–"


MEASURES = (
    Measure("in_bed_s", gettext_lazy("Time in bed")),
    Measure("times_up", gettext_lazy("Times up")),
    Measure("bathroom_trips", gettext_lazy("Bathroom trips")),
    Measure("on_feet_s", gettext_lazy("Time on their feet")),
)


def minutes(length_s: int) -> str:
    hours, rest = divmod(round(length_s / 60), 60)
    text = _("%(minutes)d min") if not hours else _("%(hours)d h %(minutes)d min") if rest else _("%(hours)d h")
    return text % {"hours": hours, "minutes": rest}


def is_partial(figures: Figures, start: datetime, end: datetime, now: datetime) -> bool:
    return figures.known_s < _WHOLE_FROM * ((min(end, now) - start).total_seconds() - _NOT_YET_COUNTED_S)


class Bar(NamedTuple):
    day: date
    label: str
    night: str
    whole: str
    """Heights, as percentages."""
    is_partial: bool


class Chart(NamedTuple):
    measure: Measure
    top: str
    bars: list[Bar]


def _label(measure: Measure, day: date, totals: Totals, *, is_partial: bool) -> str:
    values = {
        "day": date_format(day, _("D j M")),
        "night": measure.shown(totals.night),
        "daytime": measure.shown(totals.daytime),
    }
    if not totals.whole.known_s:
        return _("%(day)s: not counted") % values
    if is_partial:
        return _("%(day)s: %(daytime)s by day and %(night)s at night, with part of the time not seen") % values
    return _("%(day)s: %(daytime)s by day and %(night)s at night") % values


def _top(measure: Measure, most: int) -> int:
    """A round figure. Its least keeps a quiet resident's one trip from filling the chart."""
    step = (3600 if most > 3600 else 900) if measure.is_time else 2
    return step * max(math.ceil(most / step), 2)


def charts(days: Sequence[tuple[date, Hours]], totals: Mapping[date, Totals], now: datetime) -> list[Chart]:
    drawn = []
    for measure in MEASURES:
        top, bars = _top(measure, max((measure.of(each.whole) for each in totals.values()), default=0)), []
        for day, hours in days:
            own = totals.get(day, Totals())
            partial = is_partial(own.whole, hours.morning, hours.next_morning, now)
            night, whole = (f"{measure.of(figures) / top:.1%}" for figures in (own.night, own.whole))
            bars.append(Bar(day, _label(measure, day, own, is_partial=partial), night, whole, partial))
        drawn.append(Chart(measure, measure.in_words(top), bars))
    return drawn
