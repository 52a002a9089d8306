"""Walking pace and time to rise, as the page of a resident's days shows them."""

from datetime import date, timedelta
from typing import NamedTuple

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from residents.models import Resident, Site
from risk.activity import gait, recorder
from risk.charts.chart import Panel, Tick
from risk.inference import drift

_LEAST_AXIS = {"pace": 20, "rise": 40}
"""In per cent either way, so that the ups and downs of ordinary days look small."""


class Card(NamedTuple):
    verdict: str
    is_worse: bool
    panel: Panel
    days: list[tuple[date, str]]
    """Each day's change in words, the latest first."""


def _change(measure: str, share: float) -> str:
    values = {"share": f"{abs(share - 1):.0%}"}
    if not round(100 * (share - 1)):
        return _("As usual")
    if measure == "pace":
        return (_("%(share)s slower than usual") if share < 1 else _("%(share)s faster than usual")) % values
    return (_("%(share)s longer than usual") if share > 1 else _("%(share)s quicker than usual")) % values


def _verdict(measure: str, week: drift.Comparison | None, *, is_timed: bool) -> tuple[str, bool]:
    """A change for the better is named by the same test as one for the worse."""
    if week is None:
        return (_("Too few days yet to compare") if is_timed else _("Not timed in the last week")), False
    worse = drift.DRIFTS[measure].change
    if abs(week.now - 1) < max(abs(worse), week.by_chance):
        return _("As usual"), False
    return _change(measure, week.now), (week.now - 1) * worse > 0


def _x(day: date, last: date) -> str:
    return f"{100 - 100 * ((last - day).days + 0.5) / gait.DAYS:.2f}"


def _panel(title: str, measure: str, shares: dict[date, float], last: date) -> Panel:
    changes = {day: 100 * (share - 1) for day, share in shares.items()}
    top = max([_LEAST_AXIS[measure], *(10 * (abs(change) // 10 + 1) for change in changes.values())])
    panel = Panel(title, -top, top)
    panel.ticks = [Tick(f"{at:+.0f}%" if at else _("usual"), f"{panel.y(at)}%") for at in (-top, 0, top)]
    panel.draw("", {day: (_x(day, last), change) for day, change in changes.items()})
    return panel


def context(resident: Resident, site: Site, today: date) -> dict[str, object]:
    """It ends yesterday, as this morning's score does."""
    last = today - timedelta(days=1)
    days = recorder.between([resident.pk], last - timedelta(days=gait.DAYS - 1), last, site)[resident.pk]
    cards = []
    for measure, title in (("pace", _("Walking pace")), ("rise", _("Time to rise from a seat"))):
        shares, week = gait.trend(days, measure, last)
        is_timed = any(measure in timed for day, timed in days.items() if (last - day).days < gait.WEEK_DAYS)
        listed = [(day, _change(measure, share)) for day, share in reversed(shares.items())]
        cards.append(Card(*_verdict(measure, week, is_timed=is_timed), _panel(title, measure, shares, last), listed))
    dates = (last - timedelta(days=ago) for ago in range(1, gait.DAYS, 13))
    return {"cards": cards, "dates": [Tick(date_format(day, _("j M")), f"{_x(day, last)}%") for day in dates]}
