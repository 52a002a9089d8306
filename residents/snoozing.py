"""Pauses a room's cameras for a set time. There is no way to pause one for good."""

from datetime import datetime, timedelta

from residents import audit, live
from residents.models import Room, User

MINUTES = (15, 30, 60)


def snooze(room: Room, minutes: int, by: User | None, now: datetime) -> None:
    """`by` is None for a privacy pause from the room's own device."""
    name = by.name if by else "the room’s device"
    Room.objects.filter(pk=room.pk).update(snoozed_until=now + timedelta(minutes=minutes), snoozed_by=name)
    audit.record(by, "Snoozed a room" if by else "Paused for privacy", detail=f"{room}, {minutes} minutes")
    live.announce()


def resume(room: Room, by: User | None) -> None:
    Room.objects.filter(pk=room.pk).update(snoozed_until=None, snoozed_by="")
    audit.record(by, "Ended a snooze", detail=room)
    live.announce()
