"""A resident's score as their relatives see it: no numbers, and no medical words."""

from dataclasses import dataclass, field
from datetime import date

from residents.models import Resident
from risk import latest
from risk.latest import Badge
from risk.showing import advice

_HEADLINES = ("Their risk of a fall looks low", "Their risk of a fall is raised", "Their risk of a fall looks high")
_BASES = {
    "vitals only": "This goes by their vital signs alone. Nothing recent is known of how they move about.",
    "activity only": "This goes by how they move about. There are no recent vital signs.",
}


@dataclass(frozen=True)
class Outlook:
    headline: str
    trend: str = ""
    reasons: list[str] = field(default_factory=list)
    basis: str = ""


def outlook(resident: Resident, day: date) -> Outlook:
    score = resident.scores.filter(day__in=latest.current_days(day)).defer("inputs").order_by("day").last()
    if score is None or (badge := Badge.of(score)).band is None:
        return Outlook("Their risk of a fall is not known", basis="There are no recent readings to go by.")
    trend = ""
    if badge.trend is not None:
        has_moved = abs(badge.trend) >= latest.NOTABLE_POINTS
        verb = "has gone up" if badge.trend > 0 else "has come down"
        trend = f"It {verb if has_moved else 'has been steady'} this week."
    reasons = advice.plainly(topic for topic, _ in score.reasons)[:3]
    return Outlook(_HEADLINES[badge.band], trend, reasons, _BASES.get(badge.basis, ""))
