"""Suggests a preset for a resident who fell at night, or whose risk has risen."""

import uuid
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Protocol

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from alerts.models import Incident
from cameras.rules import obstacles, presets
from cameras.rules.models import Rule
from cameras.rules.presets import Preset
from cameras.rules.terms import Trigger
from residents.models import Resident, Site

LASTS = timedelta(days=7)
"""For how long a fall leads to a suggestion, and for how long "Not needed" keeps one away."""


class Score(Protocol):
    @property
    def direction(self) -> int | None:
        """1 if it has got worse over the week."""


@dataclass(frozen=True)
class Suggestion:
    resident_id: uuid.UUID
    preset: Preset
    reason: str

    @property
    def action(self) -> str:
        return _("Set the night rules “%(preset)s”.") % {"preset": self.preset.name}


def _night_falls(resident_ids: Collection[uuid.UUID], site: Site, now: datetime) -> dict[uuid.UUID, datetime]:
    falls = Incident.objects.falls().filter(resident__in=resident_ids, alerted_at__gte=now - LASTS).order_by("down_at")
    return {pk: at for pk, at in falls.values_list("resident", "down_at") if site.is_night(at)}


def of(
    resident_ids: Collection[uuid.UUID], scores: Mapping[uuid.UUID, Score], now: datetime
) -> dict[uuid.UUID, Suggestion]:
    """Leaves out anyone whose rules already do as much about getting out of bed, or in whose room they cannot."""
    site = Site.get()
    day, fell_at = site.day_of(now), _night_falls(resident_ids, site, now)
    risen = {pk for pk in resident_ids if pk in scores and scores[pk].direction == 1}
    residents = Resident.objects.current(day).filter(pk__in=risen | fell_at.keys(), room__isnull=False).order_by()
    rows = list(residents.values_list("pk", "room", "rule_state__declined_at"))
    settings = obstacles.Settings({room_id for _pk, room_id, _at in rows}, day)
    rules = Rule.objects.filter(resident__in=residents, trigger__in=[Trigger.SITTING_UP, Trigger.LEFT_BED])
    strongest = dict(rules.order_by("response").values_list("resident", "response"))
    found = {}
    for pk, room_id, declined_at in rows:
        if pk in fell_at and (declined_at is None or declined_at < fell_at[pk]):
            when = date_format(fell_at[pk].astimezone(site.zone), _("j M, H:i"))
            preset, reason = presets.NEEDS_HELP, _("Fell at night, on %(when)s.") % {"when": when}
        elif pk in risen and (declined_at is None or declined_at < now - LASTS):
            preset, reason = presets.UNSTEADY, _("Their risk of falling has risen this week.")
        else:
            continue
        response, _wait = preset.rules[Trigger.LEFT_BED]
        if strongest.get(pk, 0) < response and not settings.obstacle(Trigger.LEFT_BED, response, pk, room_id):
            found[pk] = Suggestion(pk, preset, reason)
    return found
