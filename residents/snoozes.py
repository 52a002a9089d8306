"""Pauses a room's cameras for a set time. There is no way to pause one for good."""

from datetime import datetime, timedelta

from django.utils.translation import gettext_noop

from core import change_notice
from residents import audit, audit_details
from residents.models import Room, User
from residents.models.room import ROOMS_DEVICE

MINUTES = (15, 30, 60)
_NOT_SNOOZED = {"snoozed_until": None, "snoozed_by": "", "snoozed_by_resident": False}


def snooze(room: Room, minutes: int, by: User | str, now: datetime) -> None:
    """`by` is a user, or the name of another system."""
    until, user = now + timedelta(minutes=minutes), by if isinstance(by, User) else None
    Room.objects.filter(pk=room.pk).update(snoozed_until=until, snoozed_by=str(by), snoozed_by_resident=False)
    audit.record(user, gettext_noop("Snoozed a room"), detail=audit_details.snooze(room.name, minutes))
    change_notice.announce()


def resume(room: Room, by: User) -> None:
    Room.objects.filter(pk=room.pk).update(**_NOT_SNOOZED)
    audit.record(by, gettext_noop("Ended a snooze"), detail=room)
    change_notice.announce()


def pause_for_privacy(room: Room, minutes: int, now: datetime) -> None:
    """From the room's own device. It leaves a running snooze alone, or the device could then end a carer's."""
    watched = Room.objects.filter(pk=room.pk).exclude(snoozed_until__gt=now)
    until = now + timedelta(minutes=minutes)
    if watched.update(snoozed_until=until, snoozed_by=ROOMS_DEVICE, snoozed_by_resident=True):
        audit.record(None, gettext_noop("Paused for privacy"), detail=audit_details.snooze(room.name, minutes))
        change_notice.announce()


def end_own_pause(room: Room) -> None:
    """From the room's own device. A carer's snooze goes on, since someone may be undressed for care."""
    if Room.objects.filter(pk=room.pk, snoozed_by_resident=True).update(**_NOT_SNOOZED):
        audit.record(None, gettext_noop("Ended a snooze"), detail=room)
        change_notice.announce()
