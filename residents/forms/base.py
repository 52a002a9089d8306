"""What all of Fallwatch's forms share."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from django import forms
from django.db.models import BLANK_CHOICE_DASH
from django.forms.renderers import TemplatesSetting
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from residents.forms.dates import check_year
from residents.forms.stale import MergingField

_KEEPS_STORED = _("Leave empty to keep the one that is stored.")


class _BoundField(MergingField):
    """Every field of every form passes through here."""

    def __init__(self, form: forms.BaseForm, field: forms.Field, name: str) -> None:
        super().__init__(form, field, name)
        if isinstance(field, forms.DateField | forms.DateTimeField):
            field.validators = [*field.validators, check_year]
        if isinstance(field, forms.ModelChoiceField) and field.empty_label == BLANK_CHOICE_DASH[0][1]:
            field.empty_label = _("Choose…") if field.required else _("None")


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
    bound_field_class = _BoundField


class Sectioned(forms.BaseForm):
    """Groups fields under headings. Sections named in `folded` stay shut until wanted, or wrong."""

    sections: ClassVar[Mapping[Any, Sequence[str]]] = {}
    folded: ClassVar[Sequence[StrOrPromise]] = ()

    def groups(self) -> Iterator[dict[str, Any]]:
        for title, names in self.sections.items():
            if fields := [self[name] for name in names if name in self.fields]:
                folded = title in self.folded
                yield {"title": title, "fields": fields, "folded": folded, "open": any(f.errors for f in fields)}


class DateInput(forms.DateInput):
    input_type = "date"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%d")


class TimeInput(forms.TimeInput):
    input_type = "time"

    def __init__(self) -> None:
        super().__init__(format="%H:%M")


class DateTimeInput(forms.DateTimeInput):
    input_type = "datetime-local"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%dT%H:%M")


class LanguageSelect(forms.Select):
    """Languages go by their own names, which neither Fallwatch nor the browser is to translate."""

    def __init__(self, attrs: dict[str, Any] | None = None, choices: Any = ()) -> None:
        super().__init__({"translate": "no"} | (attrs or {}), choices)


class SecretField(forms.CharField):
    """Never shows what is stored. Left empty, it keeps it."""

    def __init__(self, label: StrOrPromise, help_text: StrOrPromise = _KEEPS_STORED) -> None:
        widget = forms.PasswordInput({"autocomplete": "new-password"})
        super().__init__(label=label, help_text=help_text, widget=widget, required=False, strip=False, max_length=500)


def yes_or_no(label: StrOrPromise) -> forms.TypedChoiceField:
    """For a question that must be answered, where an unticked box would pass unnoticed."""
    return forms.TypedChoiceField(
        label=label,
        choices=[(True, _("Yes")), (False, _("No"))],
        coerce=lambda value: str(value) == "True",
        widget=forms.RadioSelect,
    )
