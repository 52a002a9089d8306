"""Tells relatives what they chose to be told, once the person is named and has consented."""

from datetime import datetime

from django.db.models import QuerySet

from alerts import audiences, outbox
from alerts.models import Delivery, Incident
from alerts.models.incident import TOLD_TO_FAMILY, Outcome
from residents.models import User


def _relatives(incident: Incident) -> QuerySet[User]:
    is_their_concern = incident.kind in TOLD_TO_FAMILY or incident.is_fall
    return audiences.relatives_of(incident.resident if is_their_concern else None)


def _already_told(incident: Incident) -> set[User]:
    return set(_relatives(incident).filter(contacts__deliveries__incident=incident))


def tell_of_alert(incident: Incident, now: datetime) -> None:
    eager = set(_relatives(incident).filter(tell_falls=User.Tell.AT_ONCE))
    outbox.post(incident, eager - _already_told(incident), Delivery.Purpose.NEWS, now)


def tell_of_arrival(incident: Incident, by: User | None, now: datetime) -> None:
    """`by` is left out: in a family home, the relative is also the one who attends."""
    following = {user for user in _already_told(incident) if user.tell_progress and user != by}
    outbox.post(incident, following, Delivery.Purpose.ATTENDED, now)


def tell_of_outcome(incident: Incident, by: User | None, now: datetime) -> None:
    if incident.outcome == Outcome.DRILL:
        retract(incident, by, now)
        return
    told = _already_told(incident)
    recipients = {user for user in told if user.tell_progress}
    if incident.is_fall:
        recipients |= set(_relatives(incident).exclude(tell_falls=User.Tell.NEVER)) - told
    outbox.post(incident, [user for user in recipients if user != by], Delivery.Purpose.OUTCOME, now)


def retract(incident: Incident, by: User | None, now: datetime) -> None:
    """It was a drill, or someone else. The incident is no longer theirs to see, so this is their last word on it."""
    outbox.post(incident, [user for user in _already_told(incident) if user != by], Delivery.Purpose.RETRACT, now)
