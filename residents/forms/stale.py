"""Keeps a form that was left open from overwriting what somebody else has saved since.

Each field carries a digest of the stored value that the page showed. A field that comes back as it was shown takes
whatever is stored now. One that both people changed is an error that names both values, and saving again settles it.

This holds for every ModelForm. A plain form whose initial values are stored ones says so with `shows_stored = True`.
A form in which a field that was left alone is an answer too says so with `answers_every_field = True`.
"""

import hashlib
import json
from functools import cached_property
from typing import Any

from django import forms
from django.forms.widgets import ChoiceWidget
from django.utils.choices import flatten_choices
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

SHOWN_PREFIX = "shown:"


def _digest(texts: list[str]) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


def is_first_answer(form: forms.BaseForm, name: str) -> bool:
    """Whether this field was empty on the page, and has been filled in."""
    html_name = form.add_prefix(name)
    return form.data.get(SHOWN_PREFIX + html_name) == _digest([]) and bool(form.data.get(html_name))


class MergingField(forms.BoundField):
    def __init__(self, form: forms.BaseForm, field: forms.Field, name: str) -> None:
        super().__init__(form, field, name)
        if form.is_bound and self._is_tracked:
            # Each form has its own copy of the field. A validator would not do, since empty values skip them.
            self._clean = field.clean
            field.clean = self._clean_unless_clashing  # type: ignore[method-assign]

    @property
    def _is_tracked(self) -> bool:
        shows_stored = getattr(self.form, "shows_stored", isinstance(self.form, forms.BaseModelForm))
        is_never_shown = isinstance(self.field.widget, forms.FileInput | forms.PasswordInput | forms.MultiWidget)
        is_default = callable(self.form.initial.get(self.name, self.field.initial))
        return bool(shows_stored) and not (is_never_shown or is_default or self.field.disabled)

    def _texts(self, value: Any) -> list[str]:
        """A stored or a submitted value, as a browser would send it."""
        widget = self.field.widget
        if isinstance(widget, forms.CheckboxInput):
            return ["on"] if widget.check_test(value) else []
        shown = widget.format_value(value)
        texts = (str(text or "") for text in (shown if isinstance(shown, list) else [shown]))
        return sorted(filter(None, (text.replace("\r\n", "\n").strip() for text in texts)))

    @cached_property
    def _stored(self) -> list[str]:
        return self._texts(self.field.prepare_value(self.initial))

    @cached_property
    def _typed(self) -> list[str]:
        return self._texts(super().data)

    @cached_property
    def _outdated_digest(self) -> str | None:
        """The digest of what the page showed, if something else is stored now."""
        form = self.form
        is_new_row = isinstance(form, forms.BaseModelForm) and form.instance._state.adding
        if not (form.is_bound and self._is_tracked) or (is_new_row and not hasattr(form, "shows_stored")):
            return None
        shown: str | None = form.data.get(SHOWN_PREFIX + self.html_name)
        if shown is None and SHOWN_PREFIX + (form.prefix or "") in form.data and not self._typed:
            shown = _digest([])  # The whole form was on the page, and did not have this field then.
        return None if shown == _digest(self._stored) else shown

    @property
    def _gives_way(self) -> bool:
        """It was left as it was shown, and someone else has changed it since."""
        return self._outdated_digest == _digest(self._typed) and not getattr(self.form, "answers_every_field", False)

    @property
    def data(self) -> Any:
        if self._outdated_digest is None or not self._gives_way:
            return super().data
        if isinstance(self.field.widget, forms.CheckboxInput):
            return bool(self._stored)
        takes_many = getattr(self.field.widget, "allow_multiple_selected", False)
        return self._stored if takes_many else "".join(self._stored)

    def _in_words(self, texts: list[str]) -> str:
        widget = self.field.widget
        if isinstance(widget, forms.CheckboxInput):
            return _("Yes") if texts else _("No")
        choices: Any = flatten_choices(widget.choices) if isinstance(widget, ChoiceWidget) else []
        labels = {str(value): str(label) for value, label in choices}
        if isinstance(widget, forms.DateTimeInput):
            texts = [text.replace("T", " ") for text in texts]
        return ", ".join(labels.get(text, text) for text in texts) or _("nothing")

    @property
    def _clashes(self) -> bool:
        return self._outdated_digest is not None and not self._gives_way and self._typed != self._stored

    def _clean_unless_clashing(self, value: Any) -> Any:
        if not self._clashes:
            return self._clean(value)
        if self.is_hidden:
            text = _("Someone else saved changes while this page was open. Save again to replace theirs with yours.")
        else:
            text = _(
                "While this page was open, this was changed to “%(stored)s”. You entered “%(typed)s”. "
                "Check which is right, and save again."
            ) % {"stored": self._in_words(self._stored), "typed": self._in_words(self._typed)}
        raise forms.ValidationError(text, code="clash")

    def as_widget(self, *args: Any, **kwargs: Any) -> SafeString:
        widget = super().as_widget(*args, **kwargs)
        if not self._is_tracked:
            return widget
        name, digest = SHOWN_PREFIX + self.html_name, _digest(self._stored)
        # A draft keeps the older digest, so that a clash which was left unsettled is raised again.
        clashed = format_html(' data-clashed="{}"', self._outdated_digest) if self._clashes else ""
        return format_html('{}<input type="hidden" name="{}" value="{}"{}>', widget, name, digest, clashed)


class VersionField(forms.CharField):
    """For a page whose fields make one whole, such as the steps of a policy, and so cannot be merged one by one."""

    def __init__(self, stored: object, in_words: str) -> None:
        self._version, self._in_words = _digest([repr(stored)]), in_words
        super().__init__(required=False, widget=forms.HiddenInput, initial=lambda: self._version)

    def bound_data(self, data: Any, initial: Any) -> str:
        return self._version

    def validate(self, value: str) -> None:
        if value and value != self._version:
            text = _("This was changed while the page was open. Save again to replace it. It now says: %(stored)s")
            raise forms.ValidationError(text % {"stored": self._in_words}, code="clash")
