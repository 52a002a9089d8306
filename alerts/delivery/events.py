"""Changes for the webhooks that follow them: written with the change, and sent one at a time for each webhook."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Min
from django.utils import timezone

from alerts.channels import webhook
from alerts.delivery import attempts, channel_health, outbox
from alerts.models import Contact, Event, Incident
from core import database, locks

_KEPT_FOR = timedelta(days=1)
_TIMES = ("down_at", "alerted_at", "acknowledged_at", "attended_at", "up_at", "closed_at")

Facts = dict[str, Any]


def _facts_of(incident: Incident) -> Facts:
    times = {name: getattr(incident, name) for name in _TIMES}
    return {
        "incident": str(incident.pk),
        "kind": incident.kind,
        "state": incident.state,
        "calling": incident.calling,
        "only_notifies": incident.only_notifies,
        "outcome": incident.outcome or None,
        "room_id": incident.room_id,
        "room": incident.room.name if incident.room else None,
        "resident_id": incident.resident_id and str(incident.resident_id),
    } | {name: moment and moment.isoformat() for name, moment in times.items()}


def note_incident(instance: Incident, raw: bool = False, **_: Any) -> None:
    """Called whenever an incident is saved, which is also done when nothing that a receiver is told has changed."""
    now = timezone.now()
    for contact_id in () if raw else Contact.objects.filter(follows_incidents=True).values_list("pk", flat=True):
        last, facts = instance.events.filter(contact=contact_id).last(), _facts_of(instance)
        if last is None or last.facts != facts:
            instance.events.create(contact_id=contact_id, at=now, facts=facts, due_at=now)
            transaction.on_commit(outbox.has_work.set)


def note_rooms(contact: Contact, rooms: Mapping[int, Facts], now: datetime) -> None:
    """A room's new state replaces one that has not gone yet, so a webhook that was away is told only the present."""
    own = contact.events.exclude(room=None)

    def changed() -> list[int]:
        told = dict(own.values_list("room", "facts"))
        return [pk for pk, facts in rooms.items() if told.get(pk) != facts]

    if changed():
        with transaction.atomic():
            locks.hold("room events")
            pks = changed()
            own.filter(room__in=pks).delete()
            Event.objects.bulk_create(
                Event(contact=contact, room_id=pk, at=now, facts=rooms[pk], due_at=now) for pk in pks
            )
        outbox.has_work.set()


def claim(now: datetime) -> list[int]:
    """Leases each webhook's oldest event, if that is due. The later ones wait behind it."""
    oldest = Event.objects.filter(due_at__isnull=False).order_by().values("contact").annotate(first=Min("pk"))
    due = Event.objects.filter(due_at__lte=now)
    return [
        pk
        for pk in due.filter(pk__in=oldest.values("first")).values_list("pk", flat=True)
        if due.filter(pk=pk).update(due_at=now + outbox.LEASE, attempts=F("attempts") + 1)
    ]


def _payload(event: Event) -> Facts:
    incident = event.incident
    data = {"type": "incident.changed" if incident else "room.changed", "at": event.at.isoformat(), **event.facts}
    resident_id = data.pop("resident_id", None)
    if incident and incident.resident and event.contact.detailed and str(incident.resident_id) == resident_id:
        data["resident"] = incident.resident.name
    return data


def send(pk: int, clock: Callable[[], datetime]) -> None:
    row = Event.objects.filter(pk=pk)
    if (event := row.select_related("contact", "incident__resident").first()) is None:
        return
    if not connection.in_atomic_block:
        connection.close()  # A dead receiver must not hold one of the pool's connections while it times out.
    try:
        with attempts.in_time():
            webhook.post(event.contact, str(event.key), _payload(event))
    except database.OUTAGES:
        raise
    except Exception as error:
        channel_health.record(event.contact_id, clock(), error=attempts.explain(error))
        row.update(due_at=attempts.retry_at(clock(), event.attempts))
    else:
        row.update(due_at=None)
        channel_health.record(event.contact_id, clock())


def tidy_up(now: datetime) -> None:
    """Forgets old changes of incidents, sent or not, and whatever a webhook no longer follows."""
    old = Event.objects.filter(room=None, at__lt=now - _KEPT_FOR)
    unwanted = Event.objects.filter(room=None, contact__follows_incidents=False)
    stale = old | unwanted | Event.objects.filter(incident=None, contact__follows_rooms=False)
    if stale.exists():
        stale.delete()
