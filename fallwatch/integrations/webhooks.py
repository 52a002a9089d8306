"""Tells the webhooks that follow rooms when one changes."""

from datetime import datetime

from alerts.delivery import events
from alerts.models import Contact
from fallwatch.integrations import rooms


def follow_rooms(now: datetime) -> None:
    contacts = list(Contact.objects.filter(follows_rooms=True).only("pk"))
    facts = {
        each.room.pk: {
            "room_id": each.room.pk,
            "room": each.room.name,
            "is_covered": each.is_covered,
            "state": each.state,
        }
        for each in (rooms.read(now) if contacts else ())
    }
    for contact in contacts:
        # A room whose last camera has gone must not stay covered in the receiver's eyes.
        gone = contact.events.exclude(room=None).exclude(room__in=facts).values_list("room", "facts")
        uncovered = {pk: told | {"is_covered": False, "state": None} for pk, told in gone if pk}
        events.note_rooms(contact, facts | uncovered, now)
