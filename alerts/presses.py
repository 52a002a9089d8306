"""Alerts from pendants, call buttons and bed mats. They follow the same policies as any other."""

from datetime import datetime, timedelta
from enum import StrEnum

from django.db import transaction
from django.db.models import Q

from alerts import lifecycle, phrases
from alerts.models import Incident, Press
from alerts.models.incident import Kind
from core import locks
from residents.models import Resident, Room

_KEY_OUTLASTS_ALERT = timedelta(minutes=10)
"""After this a key raises a new alert, so that a device which always sends the same one is not silenced for good."""


class Source(StrEnum):
    PENDANT = "pendant"
    CALL_BUTTON = "call_button"
    BED_MAT = "bed_mat"


@transaction.atomic
def take(
    source: Source, room: Room | None, resident: Resident | None, key: str, now: datetime
) -> tuple[Incident, bool]:
    """Gives the alert, and whether it is new. Like a call bell, it works whatever the consent or snooze.

    A press joins an alert of its kind that is still open, and makes it ring again if it had been answered.
    """
    locks.hold(f"room {room.pk if room else None}")
    counting = Q(incident__closed_at=None) | Q(incident__closed_at__gt=now - _KEY_OUTLASTS_ALERT)
    if key and (repeated := Press.objects.filter(counting, key=key).select_related("incident").first()):
        return repeated.incident, False
    kind, detail = Kind.LEFT_BED if source is Source.BED_MAT else Kind.HELP, phrases.pressed(source.value)
    alike = Incident.objects.unclosed().filter(kind=kind, room=room, only_notifies=False)
    incident = (alike.filter(resident=resident) if resident else alike).first()
    is_new = incident is None or not (incident.calling or lifecycle.ring_again(incident.pk, detail, now))
    if incident is None or is_new:
        incident = lifecycle.raise_incident(kind, room, now, resident=resident, detail=detail)
    if key:
        Press.objects.update_or_create(key=key, defaults={"incident": incident, "at": now})
    return Incident.objects.get(pk=incident.pk), is_new
