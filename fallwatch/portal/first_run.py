"""The one-time link that the server prints, and the first administrator."""

import hmac
from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.core.cache import cache
from django.db import transaction
from django.urls import reverse
from django.utils.translation import get_language, gettext_noop, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from core import secrets
from residents import audit
from residents.forms.base import Sectioned
from residents.forms.places import time_zone_field
from residents.models import Site, User

_KEY = "set-up-link"


def new_link() -> str:
    """The link lasts until it is used, or the next one is made. Any web node accepts it."""
    token = secrets.new_token()
    cache.set(_KEY, secrets.digest(token), None)
    return reverse("setup", args=[token])


def is_valid(token: str) -> bool:
    return hmac.compare_digest(cache.get(_KEY, ""), secrets.digest(token))


def use_up() -> None:
    cache.delete(_KEY)


class SetupForm(Sectioned, forms.ModelForm[User]):
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        help_text=_("At least 10 characters."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    home_name = forms.CharField(
        label=_("Name of the home"), max_length=80, initial=pgettext_lazy("name of a home", "Home")
    )
    time_zone = time_zone_field()
    sections = {
        pgettext_lazy("heading", "You"): ["name", "username", "password"],
        _("The home"): ["home_name", "time_zone"],
    }

    class Meta:
        model = User
        fields = ["name", "username"]
        labels = {"name": _("Your name")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["time_zone"] = "UTC"
        self.fields["time_zone"].widget.attrs["data-guess-time-zone"] = not self.is_bound

    def clean_password(self) -> str:
        validate_password(self.cleaned_data["password"])
        return str(self.cleaned_data["password"])

    @transaction.atomic
    def save(self, commit: bool = True) -> User:
        data, user, site = self.cleaned_data, self.instance, Site.get()
        site.name, site.time_zone = data["home_name"], data["time_zone"]
        site.language = get_language() or site.language
        site.is_family_home = "family" in self.data
        site.save()
        user.role, user.on_duty = User.Role.ADMIN, not site.is_family_home
        user.set_password(data["password"])
        user.save()
        audit.record(user, gettext_noop("Set up Fallwatch"))
        return user
