"""Reports as plain rows, for CSV files and the API. Programs rely on these names."""

from collections.abc import Iterator
from typing import NamedTuple

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from alerts.models.incident import IncidentQuerySet
from care.reports import trend
from care.reports.evidence import Evidence
from care.reports.intervals import Estimate
from care.reports.pack import Pack
from residents.models import Site
from risk.inference.bands import Band

_TIMES = ("down_at", "alerted_at", "acknowledged_at", "attended_at", "up_at")
_INCIDENT_COLUMNS = {
    **{"id": "pk", "kind": "kind", "room": "room__name", "resident": "resident__name", "outcome": "outcome"},
    **{"injury": "record__injury", "acknowledged_by": "acknowledged_by", "attended_by": "attended_by"},
    **{name: name for name in _TIMES},
    "place": "record__place",
}
_BY_LABEL = ("hour", "room")


class Line(NamedTuple):
    figure: str
    of: str
    value: float | None


class Finding(NamedTuple):
    """The last three are empty where there are too few to tell."""

    figure: str
    of: str
    events: int | None
    out_of: float | None
    groups: int
    estimate: float | None = None
    low: float | None = None
    high: float | None = None


def _rounded(value: float | None, digits: int | None = 3) -> float | None:
    return None if value is None else round(value, digits)


def incident_rows(incidents: IncidentQuerySet, site: Site) -> Iterator[tuple[object, ...]]:
    yield *_INCIDENT_COLUMNS, "shift", "causes"
    for *cells, down_at, causes in incidents.values_list(*_INCIDENT_COLUMNS.values(), "down_at", "review__causes"):
        yield *cells, "night" if site.is_night(down_at) else "day", " ".join(causes or [])


def pack_lines(pack: Pack) -> Iterator[Line]:
    singles = {
        **{code: figure.value for code, figure in pack.totals.items()},
        "resident_days": pack.rate.resident_days,
        "falls_per_1000_days": pack.rate.per_1000_days,
        "camera_days": pack.camera_days,
        "false_alarms_per_camera_day": pack.false_alarms_per_camera_day,
        "cover_percent": pack.cover.percent,
        "observations_on_time_percent": pack.on_time_percent,
    }
    yield from (Line(name, "", _rounded(value)) for name, value in singles.items())
    for month in trend.within(pack.period):
        yield Line("falls_by_month", date_format(month.period.first, _("M Y")), month.falls)
    for month in pack.months:
        for name in ("falls", "resident_days", "per_1000_days"):
            yield Line(f"trend_{name}", f"{month.period.first:%Y-%m}", _rounded(getattr(month, name)))
    for name, figures in pack.falls_by.items():
        yield from (Line(f"falls_by_{name}", str(f.label) if name in _BY_LABEL else f.code, f.value) for f in figures)
    yield from (Line("observations", figure.code, figure.value) for figure in pack.observations)
    for spread in pack.times:
        for name in ("median_s", "ninth_decile_s", "longest_s", "cases"):
            yield Line(name, str(spread.label), _rounded(getattr(spread, name), None))


def _bounds(estimate: Estimate | None) -> list[float]:
    return [round(each, 4) for each in estimate or ()]


def findings(evidence: Evidence) -> Iterator[Finding]:
    for of, each in {"all_falls": evidence.of_all_falls, "watched_falls": evidence.of_watched_falls}.items():
        yield Finding("share_caught", of, each.caught, each.falls, each.residents, *_bounds(each.share))
    false, risk = evidence.false_alarms, evidence.risk
    months = round(false.camera_months, 3)
    yield Finding("false_alarms_per_camera_month", "", false.alarms, months, false.rooms, *_bounds(false.rate))
    for figure, names, levels in (
        ("share_followed_by_band", [band.name.lower() for band in Band], risk.bands),
        ("share_followed_by_history", ["none", "one", "more"], risk.histories),
    ):
        for of, level in zip(names, levels, strict=True):
            yield Finding(figure, of, level.days_before_a_fall, level.days, level.residents, *_bounds(level.share))
    for figure in ("high_over_low", "gain_over_history"):
        yield Finding(figure, "", None, None, risk.fallers, *_bounds(getattr(risk, figure)))
