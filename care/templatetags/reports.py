"""The charts and links of the reports."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.formats import date_format, number_format
from django.utils.translation import gettext as _

from care.reports.intervals import Estimate
from care.reports.pack import Figure
from care.reports.period import Period
from care.reports.trend import Rate

register = template.Library()
register.simple_tag(Period.url, name="period_url")
register.simple_tag(Period.incidents_url, name="incidents_url")
register.simple_tag(Period.falls_url, name="falls_url")
register.simple_tag(Period.rows_url, name="rows_url")


def _scaled(bars: list[dict[str, Any]]) -> list[dict[str, Any]]:
    most = max((bar["value"] for bar in bars), default=0) or 1
    return [bar | {"percent": 100 * bar["value"] / most} for bar in bars]


@register.inclusion_tag("reports/chart.html")
def chart(title: str, figures: Sequence[Figure], layout: str = "bars", note: str = "") -> dict[str, Any]:
    """`layout` is "columns" or "bars"."""
    bars = [figure._asdict() | {"shown": figure.value} for figure in figures]
    return {"title": title, "bars": _scaled(bars), "layout": layout, "note": note}


@register.inclusion_tag("reports/chart.html")
def trend_chart(title: str, months: Sequence[Rate]) -> dict[str, Any]:
    bars = [
        {
            "label": date_format(month.period.first, _("M Y")),
            "value": month.per_1000_days or 0,
            "shown": "–" if month.per_1000_days is None else number_format(round(month.per_1000_days, 1), 1),
            "url": month.period.falls_url(),
            "is_partial": month.period.last >= month.period.today,
        }
        for month in months
    ]
    return {"title": title, "bars": _scaled(bars), "layout": "bars"}


@register.filter
def in_hundred(estimate: Estimate | None) -> Estimate | None:
    return estimate.times(100) if estimate else None


@register.filter
def cell(value: object) -> object:
    if isinstance(value, datetime):
        return date_format(timezone.localtime(value), _("j M Y, H:i"))
    return "–" if value is None else value
