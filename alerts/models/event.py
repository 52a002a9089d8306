import uuid

from django.db import models

from alerts.models.delivery import Contact
from alerts.models.incident import Incident
from residents.models import Room


class Event(models.Model):
    """One change, for a webhook that follows changes. It calls nobody, and each webhook gets its own in order."""

    key = models.UUIDField(default=uuid.uuid4, editable=False)
    """The same for each try, so that a receiver can tell a repeat."""
    contact = models.ForeignKey(Contact, models.CASCADE, related_name="events")
    incident = models.ForeignKey(Incident, models.CASCADE, null=True, related_name="events")
    room = models.ForeignKey(Room, models.CASCADE, null=True, related_name="+")
    """For a change of a room's state. Only its latest is kept."""
    at = models.DateTimeField()
    facts = models.JSONField()
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(null=True, db_index=True)
    """When to try next. It is empty once the webhook has taken it."""

    class Meta:
        ordering = ["pk"]


class Press(models.Model):
    """A press of a pendant or a call button, or a bed mat's signal, that came with a key so that it can be repeated."""

    key = models.CharField(max_length=64, primary_key=True)
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="+")
    at = models.DateTimeField()
