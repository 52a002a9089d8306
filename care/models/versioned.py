"""Rows that keep every version, with who saved it and when. django-simple-history stores the versions."""

from datetime import date, datetime
from decimal import Decimal
from typing import Any, ClassVar, NamedTuple

from django.db import models
from django.utils import timezone
from django.utils.formats import date_format, number_format
from django.utils.text import capfirst
from simple_history.models import HistoricalRecords

from alerts import phrases
from residents.models import User


class Version(NamedTuple):
    at: datetime
    by: str
    answers: dict[str, str]
    changes: list[str]
    """How it differs from the version before. The first has none."""


class Versioned(models.Model):
    written_by = models.CharField(max_length=80, editable=False)
    written_at = models.DateTimeField(default=timezone.now, editable=False)

    # Erasing a resident must take the earlier versions too.
    history = HistoricalRecords(inherit=True, cascade_delete_history=True)
    code_lists: ClassVar[dict[str, type[models.TextChoices]]] = {}
    """The fields that hold a list of codes."""

    class Meta:
        abstract = True

    @property
    def is_changed(self) -> bool:
        stored = None if self._state.adding else type(self)._base_manager.filter(pk=self.pk).values().first()
        return stored is None or any(getattr(self, column) != value for column, value in stored.items())

    def save_version(self, by: User, now: datetime) -> None:
        """Saving what is already stored makes no version."""
        if self._state.adding:
            self.written_by, self.written_at = by.name, now
        if self.is_changed:
            self._history_user, self._history_date = by, now
            self.save()

    def _in_words(self, field: "models.Field[Any, Any]") -> str:
        match value := getattr(self, field.name):
            case None | "":
                return ""
            case list():
                return "; ".join(str(self.code_lists[field.name](code).label) for code in value)
            case datetime():
                return str(phrases.moment(value))
            case Decimal():
                return number_format(value)
            case date():
                return date_format(value)
        return str(dict(field.flatchoices).get(value, value))

    def _asked(self) -> "list[models.Field[Any, Any]]":
        return [field for field in self._meta.fields if field.editable and not field.primary_key]

    def answers(self) -> dict[str, str]:
        """Each question that was answered, and its answer, in words."""
        return {str(capfirst(field.verbose_name)): words for field in self._asked() if (words := self._in_words(field))}

    def versions(self) -> list[Version]:
        """From the first to the last, in the order of saving, whatever the clock said."""
        found: list[Version] = []
        for row in self.history.order_by("history_id").select_related("history_user"):
            answers = row.instance.answers()
            before = found[-1].answers if found else answers
            pairs = {question: (before.get(question, ""), answers.get(question, "")) for question in before | answers}
            changes = [
                phrases.change_in_words(question, *pair) for question, pair in pairs.items() if len(set(pair)) > 1
            ]
            found.append(Version(row.history_date, str(row.history_user or row.written_by), answers, changes))
        return found
