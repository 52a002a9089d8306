"""Asks what a list's unknown columns hold, and remembers the answers for the next list of its kind."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from residents.models.imports import ColumnChoice
from sheets import columns

_PREFIX, _MOST_REMEMBERED = "column-", 300
PERSON_LABELS = {
    "name": gettext_lazy("Name"),
    "first name": gettext_lazy("First name"),
    "last name": gettext_lazy("Surname"),
}


def _field_name(key: str) -> str:
    return _PREFIX + hashlib.sha256(key.encode()).hexdigest()[:12]


class ColumnMap:
    """What is remembered, and on top of it what the preview's form has just said."""

    def __init__(self, kind: str, labels: Mapping[str, StrOrPromise], data: Any) -> None:
        self._kind, self._labels = kind, labels
        self._stored = dict(ColumnChoice.objects.filter(kind=kind).values_list("heading", "column"))
        keys = (columns.key(heading) for heading in data.getlist("heading")[:_MOST_REMEMBERED])
        self._said = {key: column for key in keys if (column := data.get(_field_name(key), "?")) in ("", *labels)}
        self.chosen = {key: column for key, column in (self._stored | self._said).items() if column}
        self.digest = hashlib.sha256(repr(sorted(self.chosen.items())).encode()).hexdigest()[:16]
        self.is_as_shown = data.get("columns", self.digest) == self.digest
        """False if a column was changed, and the list is sent to be stored with no new preview."""

    def form(self, headings: Sequence[str]) -> forms.Form:
        form = forms.Form()
        for heading in headings:
            key, choices = columns.key(heading), [("", _("Leave it out")), *self._labels.items()]
            field = forms.ChoiceField(label=heading, choices=choices, required=False, initial=self.chosen.get(key, ""))
            form.fields[_field_name(key)] = field
        return form

    @transaction.atomic
    def remember(self) -> None:
        own = ColumnChoice.objects.filter(kind=self._kind)
        own.filter(heading__in=self._said).delete()
        ColumnChoice.objects.bulk_create(
            (ColumnChoice(kind=self._kind, heading=key, column=column) for key, column in self._said.items() if column),
            ignore_conflicts=True,
        )
        own.filter(pk__in=list(own.order_by("-pk").values_list("pk", flat=True)[_MOST_REMEMBERED:])).delete()
