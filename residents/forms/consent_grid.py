"""Many residents' consent on one page. Each row is one person's decision, and no control answers for several."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.db import transaction
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from core import change_notice
from residents import audit, consent, unwatched
from residents.forms.imports import LossesForm
from residents.forms.stale import is_first_answer
from residents.models import Resident, User
from residents.models.resident import CONSENT, PERMISSIONS


class RowForm(forms.ModelForm[Resident]):
    class Meta:
        model = Resident
        fields = CONSENT

    def __init__(self, data: Any, resident: Resident) -> None:
        super().__init__(data, instance=resident, prefix=resident.pk.hex, use_required_attribute=False)
        # When someone is first asked, a box that is left empty is their "no".
        self.answers_every_field = is_first_answer(self, "consent_monitoring")
        was_asked = resident.consent_recorded_at is not None
        self.fields["consent_monitoring"] = forms.TypedChoiceField(
            label=self.fields["consent_monitoring"].label,
            choices=[*([] if was_asked else [("", _("Not yet asked"))]), (True, _("Yes")), (False, _("No"))],
            coerce=lambda value: str(value) == "True",
            empty_value=None,
            required=was_asked,
        )
        if not was_asked:
            self.initial["consent_monitoring"] = None
        for field in self.fields.values():
            field.widget.attrs["aria-label"] = f"{resident}: {field.label}"

    def clean(self) -> None:
        if self.cleaned_data.get("consent_monitoring", False) is None:
            del self.cleaned_data["consent_monitoring"]
            if self.has_changed():
                self.add_error("consent_monitoring", _("First say whether cameras may watch."))


class Grid:
    def __init__(self, data: Any, residents: Sequence[Resident]) -> None:
        self.rows = [RowForm(data, resident) for resident in residents]
        self.headings = [capfirst(consent.IN_BRIEF[name]) for name in PERMISSIONS]
        self._changed = [row for row in self.rows if row.is_valid() and row.has_changed()]
        self._losses = unwatched.losses([row.instance for row in self._changed], timezone.localdate())
        self.losses = LossesForm(data, self._losses)

    def is_valid(self) -> bool:
        return self.losses.is_valid() and all(row.is_valid() for row in self.rows)

    @transaction.atomic
    def save(self, by: User) -> int:
        """Counts those whose consent changed."""
        for row in self._changed:
            resident = Resident.objects.select_for_update().get(pk=row.instance.pk)
            for name in row.changed_data:
                setattr(resident, name, row.cleaned_data[name])
            resident.changed_by, resident.consent_recorded_at = by, resident.consent_recorded_at or timezone.now()
            resident.save()
            audit.record(by, audit.CHANGED_RESIDENT, resident.pk, audit.changes(row))
        unwatched.record(self._losses, by)
        change_notice.announce()
        return len(self._changed)
