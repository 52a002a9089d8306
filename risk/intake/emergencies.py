"""Fresh vital signs at the Emergency level raise an alert of their own, whatever the score."""

import uuid
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db.models import Q, QuerySet

from alerts import lifecycle
from alerts.models import Incident
from alerts.models.incident import Kind
from residents import locks
from residents.models import Resident, Site
from risk.feeds import Span
from risk.inference import fuzzy
from risk.inference.bands import Level
from risk.intake.packing import Series, unpack
from risk.models import Batch, Packet, Profile
from risk.scoring import vitals

FRESH = timedelta(hours=2)
_VISIT_LASTS = timedelta(minutes=30)


class Emergency(NamedTuple):
    at: datetime
    """Of the latest such reading."""
    text: str
    terms: set[str]
    """As the text words them."""


def _emergency(series: list[Series], overrides: dict[str, float], since_s: float) -> Emergency | None:
    terms, found = fuzzy.terms_with(overrides), []
    for one in series:
        if (sign := vitals.SIGN_OF.get(one.kind)) and one.span != Span.DAY:
            fresh = {(m.at_s, end) for m in vitals.steadied(one.points) if m.at_s >= since_s for end in (m.low, m.high)}
            verdicts = ((at_s, fuzzy.judge({sign: fuzzy.Range.at(value)}, terms)) for at_s, value in fresh)
            found += [(at_s, verdict.findings[0]) for at_s, verdict in verdicts if verdict.level is Level.EMERGENCY]
    if not found:
        return None
    findings = sorted((finding for _, finding in found), key=lambda finding: finding.term.beyond(finding.value))
    worst = {str(finding.term): f"{finding}." for finding in findings}
    return Emergency(datetime.fromtimestamp(max(at_s for at_s, _ in found), UTC), " ".join(worst.values()), set(worst))


def find(batch: Batch, now: datetime) -> dict[uuid.UUID, Emergency]:
    recent = Packet.objects.filter(
        part__batch=batch, part__resident__isnull=False, day__gte=Site.get().day_of(now - FRESH)
    )
    series: dict[uuid.UUID, list[Series]] = defaultdict(list)
    for pk, text in recent.values_list("part__resident", "series"):
        series[pk] += unpack(text)
    overrides = dict(Profile.objects.filter(pk__in=series).values_list("pk", "overrides"))
    found = {pk: _emergency(own, overrides.get(pk, {}), (now - FRESH).timestamp()) for pk, own in series.items()}
    return {pk: emergency for pk, emergency in found.items() if emergency}


def _is_dealt_with(emergency: Emergency, earlier: QuerySet[Incident], now: datetime) -> bool:
    """Whoever closed an alert about the pulse knew nothing of an oxygen reading that had not yet come in."""
    rows = earlier.filter(closed_at__gte=now - FRESH).values_list("detail", "notes__text")
    told = [text for row in rows for text in row if text]
    is_known = all(any(term in text for text in told) for term in emergency.terms)
    return is_known and earlier.filter(closed_at__gte=emergency.at).exists()


def tell(resident_id: uuid.UUID, emergency: Emergency, now: datetime) -> Incident | None:
    """In a transaction. There is no second alert while someone is coming, or if they were there after the reading."""
    locks.hold(f"vitals {resident_id}")
    resident = Resident.objects.get(pk=resident_id)
    earlier = resident.incidents.filter(kind=Kind.VITALS)
    in_hand = earlier.unclosed().filter(Q(attended_at=None) | Q(attended_at__gte=emergency.at - _VISIT_LASTS)).first()
    if in_hand:
        if not in_hand.notes.filter(text=emergency.text).exists() and emergency.text != in_hand.detail:
            in_hand.note(now, emergency.text)
        return in_hand
    day = Site.get().day_of(now)
    if _is_dealt_with(emergency, earlier, now) or not resident.lives_here_on(day):
        return None
    fields = {"resident": resident, "detail": emergency.text[:400], "down_at": min(emergency.at, now)}
    return lifecycle.raise_incident(Kind.VITALS, resident.room, now, snapshot=None, **fields)
