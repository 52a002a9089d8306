"""The parts of pages that are about the time after a fall."""

from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from alerts.models import Incident
from care.bedside import calls, signs, wording
from care.falls import actions, records
from care.models import DueObservation, Observation, ObservationPeriod, Protocol, Review
from care.models.review import Cause
from residents.models import Resident, Site, User

register = template.Library()
register.filter("in_words", wording.in_words)
register.filter("is_grave", signs.is_grave)
register.filter("is_reaching_others", calls.is_reaching_others)


@register.simple_tag
def advice(key: str, /, **values: object) -> SafeString:
    words, english = wording.advice(key, values)
    return format_html('{} <span class="english" lang="en">{}</span>', words, english) if english else escape(words)


@register.simple_tag
def family_phone() -> str:
    return Protocol.get().family_phone


@register.filter
def dialled(number: str) -> str:
    return f"tel:{number.replace(' ', '')}"


@register.simple_tag
def aftercare(incident: Incident, user: User) -> dict[str, Any] | None:
    """What staff have done about one incident, and what is left."""
    record, now = records.of(incident), timezone.now()
    if not (record.pk or incident.is_fall or incident.told.exists()):
        return None
    review = Review.objects.filter(incident=incident).first()
    is_in_their_care = Resident.objects.visible_to(user).filter(pk__in=filter(None, [incident.resident_id])).exists()
    own_actions = list(incident.actions.visible_to(user).select_related("owner", "resident"))
    unanswered = [code for code in (review.causes if review else []) if code not in {a.cause for a in own_actions}]
    return {
        "record": record if record.pk else None,
        "versions": record.versions() if record.pk else [],
        "told": incident.told.all(),
        "periods": incident.observation_periods.visible_to(user, now),
        "review": review,
        "progress": actions.progress(own_actions, Site.get(), now),
        "may_add_actions": user.is_carer and is_in_their_care and incident.is_fall,
        "suggested": [(Cause(code), actions.SUGGESTED[code]) for code in unanswered if code in actions.SUGGESTED],
        "updates": incident.family_updates.standing(),
    }


@register.inclusion_tag("care/observations.html")
def observations(period: ObservationPeriod, user: User) -> dict[str, Any]:
    """What was taken and what was missed, with the latest first."""
    taken = list(period.observations.select_related("due"))
    missed = period.dues.filter(result=DueObservation.Result.MISSED)
    entries = [*((each.taken_at, each) for each in taken), *((each.due_at, None) for each in missed)]
    corrected = Observation.history.filter(period=period, history_type="~").values_list("id", flat=True)
    return {
        "period": period,
        "user": user,
        "entries": sorted(entries, key=lambda entry: entry[0])[::-1],
        "corrected": set(corrected),
    }
