"""Makes a batch's readings count, or stops them counting. Either is one short transaction."""

import uuid
from collections.abc import Collection, Iterable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime

from celery import signature
from django.db import transaction
from django.db.models import Exists, Min, OuterRef, QuerySet

from alerts.lifecycle import RefusedError
from alerts.models import Incident
from residents.models import AuditEntry, Site, User
from risk.feeds import Reading
from risk.intake import emergencies
from risk.intake.packing import Packer, unpack
from risk.models import Batch, Packet, Part, Profile
from risk.scoring import activity, days

_ACTIONS = {"file": "Imported readings", "form": "Entered vital signs", "api": "Added readings through the API"}


@dataclass(frozen=True)
class Stored:
    batch: Batch | None
    """None if every reading was already here."""
    alerts: list[Incident]


def new_packets(batch: Batch) -> QuerySet[Packet]:
    """The days that are not already here, reading for reading. Lesser overlaps are counted once when they are used."""
    same = Packet.objects.stored().filter(digest=OuterRef("digest"), part__resident=OuterRef("part__resident"))
    return Packet.objects.filter(~Exists(same), part__batch=batch)


def _corrects_back(batch: Batch) -> bool:
    """A request is its sender's last word on a total. A file that was imported before is only an old export."""
    if batch.origin != Batch.Origin.API:
        return False
    for pk, day, text in Packet.objects.filter(part__batch=batch).values_list("part__resident", "day", "series"):
        if activity.totals(sent := unpack(text)):
            here = [one for _, packets in days.packets_by_day([pk], day, day) for packet in packets for one in packet]
            if activity.totals(here + sent) != activity.totals(here):
                return True
    return False


def _changed(batch: Batch, user: User, action: str) -> None:
    parts = batch.parts.exclude(resident=None)
    resident_ids = set(parts.values_list("resident", flat=True))
    if resident_ids:
        Profile.mark_changed(resident_ids, parts.aggregate(day=Min("first_day"))["day"])
        AuditEntry.objects.bulk_create(
            AuditEntry(actor=user, action=action, resident_id=pk, detail=str(batch.pk)) for pk in resident_ids
        )
        rescore(resident_ids)


def rescore(resident_ids: Collection[uuid.UUID]) -> None:
    transaction.on_commit(signature("risk.tasks.score", (list(map(str, resident_ids)),)).delay, robust=True)


def publish(batch: Batch, user: User, now: datetime) -> Stored:
    """Parts with no resident are left out."""
    is_new = new_packets(batch).exclude(part__resident=None).exists() or _corrects_back(batch)
    found = emergencies.find(batch, now) if is_new else {}
    with transaction.atomic():
        state = Batch.State.STORED if is_new else Batch.State.DISCARDED
        if not Batch.objects.filter(pk=batch.pk, state=Batch.State.PREVIEW).update(state=state, stored_at=now):
            raise RefusedError("This import has already been dealt with.")
        if not is_new:
            return Stored(None, [])
        _changed(batch, user, _ACTIONS[batch.origin])
        return Stored(
            batch, [alert for pk, emergency in found.items() if (alert := emergencies.tell(pk, emergency, now))]
        )


def add(readings: Iterable[Reading], origin: Batch.Origin, user: User, now: datetime) -> Stored:
    """For readings that need no preview. Each one's `person` is a resident's id."""
    with closing(Packer(Site.get().zone)) as packer:
        for reading in readings:
            packer.add(reading)
        packed = list(packer.packets())
    with transaction.atomic():
        batch = Batch.objects.create(origin=origin, state=Batch.State.PREVIEW, user=user, created_at=now)
        parts = {pk: Part(batch=batch, resident_id=pk, **vars(contents)) for pk, contents in packer.people.items()}
        Part.objects.bulk_create(parts.values())
        Packet.objects.bulk_create(
            Packet(part=parts[p.person], day=p.day, series=p.series, digest=p.digest) for p in packed
        )
        return publish(batch, user, now)


@transaction.atomic
def discard(batch: Batch, user: User) -> None:
    """Undoes a stored batch, or cancels any other. Its rows are deleted later, a few at a time."""
    row = Batch.objects.filter(pk=batch.pk)
    if row.filter(state=Batch.State.STORED).update(state=Batch.State.DISCARDED):
        _changed(batch, user, "Undid readings")
    row.update(state=Batch.State.DISCARDED)
