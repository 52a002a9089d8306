"""What each import of a list did, so that it can be undone."""

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from residents.models.resident import Resident
from residents.models.room import Room, Wing
from residents.models.user import User


class ResidentImport(models.Model):
    at = models.DateTimeField()
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    rooms = models.ManyToManyField(Room, related_name="+")
    """The rooms that the import added. `wings` holds the wings that it added."""
    wings = models.ManyToManyField(Wing, related_name="+")

    class Meta:
        ordering = ["-at", "-pk"]


class ImportedChange(models.Model):
    """`before` and `after` hold the columns that changed. Both are empty for someone who was added."""

    batch = models.ForeignKey(ResidentImport, models.CASCADE, related_name="changes")
    resident = models.ForeignKey(Resident, models.CASCADE, related_name="import_changes")
    added = models.BooleanField()
    before = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    after = models.JSONField(default=dict, encoder=DjangoJSONEncoder)


class ColumnChoice(models.Model):
    """What someone has said that an unknown heading means, in one kind of list."""

    kind = models.CharField(max_length=12)
    heading = models.CharField(max_length=100)
    """As `sheets.columns.key` gives it."""
    column = models.CharField(max_length=40)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "heading"], name="one_meaning_of_a_heading")]
