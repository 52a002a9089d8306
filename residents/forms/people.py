"""Forms for users and signing in."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_otp.plugins.otp_totp.models import TOTPDevice

from residents import languages
from residents.forms.base import DateInput, LanguageSelect
from residents.models import ApiToken, Resident, Site, User, Wing

_LONGEST_INSPECTION = timedelta(days=90)


class LoginForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": _("The user name or password is wrong.")}


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Six-digit code from your authenticator app"),
        max_length=10,
        widget=forms.TextInput({"inputmode": "numeric", "autocomplete": "one-time-code", "autofocus": True}),
    )

    def __init__(self, device: TOTPDevice, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.device = device

    def clean_code(self) -> None:
        if not self.device.verify_is_allowed()[0]:
            raise forms.ValidationError(_("Too many wrong codes. Wait a moment and try again."))
        if not self.device.verify_token(self.cleaned_data["code"].replace(" ", "")):
            raise forms.ValidationError(_("That code is wrong, or has been used."))


class ForgottenForm(forms.Form):
    email = forms.EmailField(label=_("Your e-mail address"))


def _language_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Language"),
        choices=lambda: [("", _("The same as the browser’s")), *languages.choices()],
        required=False,
        widget=LanguageSelect,
    )


class LanguageForm(forms.ModelForm[User]):
    language = _language_field()

    class Meta:
        model = User
        fields = ["language"]


class PersonForm(forms.ModelForm[User]):
    language = _language_field()
    wings = forms.ModelMultipleChoiceField(
        Wing.objects.all(), required=False, widget=forms.CheckboxSelectMultiple, label=_("For staff: their wings")
    )
    family = forms.ModelMultipleChoiceField(
        Resident.objects.all(), required=False, widget=forms.CheckboxSelectMultiple, label=_("Relative of")
    )

    class Meta:
        model = User
        fields = [
            "name",
            "username",
            "email",
            "language",
            "role",
            "is_senior",
            "wings",
            "family",
            "access_ends_on",
            "on_duty",
            "is_active",
        ]
        widgets = {"role": forms.RadioSelect, "access_ends_on": DateInput()}
        help_texts = {
            "email": _("Optional. Alerts and password resets go here, once a mail server is set up."),
            "is_senior": _("Like administrators, they may sign off records and change residents’ health details."),
            "access_ends_on": _("Until then they can read reports, incidents and consent. They see no pictures."),
            "on_duty": _("This counts only once they have chosen a password, or have a channel of their own."),
            "is_active": _("Switching this off signs them out everywhere, and ends their push alerts and API tokens."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        is_inspector = self.instance.is_inspector
        has_neighbours = self.instance.is_neighbour or Site.get().is_family_home
        roles = [role for role in User.Role if has_neighbours or role != User.Role.NEIGHBOUR]
        if self.instance.pk:
            # An account that has been called to alerts holds links and channels, which an inspector must not have.
            roles = [role for role in roles if (role == User.Role.INSPECTOR) == is_inspector]
        self.fields["role"].choices = [(role.value, role.label) for role in roles]  # type: ignore[attr-defined]
        unneeded = {
            "is_senior": is_inspector,
            "wings": is_inspector or not Wing.objects.exists(),
            "family": is_inspector or not Resident.objects.exists(),
            "access_ends_on": bool(self.instance.pk) and not is_inspector,
            "on_duty": not (self.instance.pk and self.instance.is_carer) or Site.get().is_family_home,
            "is_active": not self.instance.pk,
        }
        for name in filter(unneeded.get, unneeded):
            del self.fields[name]

    def clean_access_ends_on(self) -> date | None:
        day: date | None = self.cleaned_data["access_ends_on"]
        today = timezone.localdate()
        if self.cleaned_data.get("role") != User.Role.INSPECTOR:
            if day:
                raise forms.ValidationError(_("Only an inspector’s access ends by itself. Leave this empty."))
        elif not day or (day != self.instance.access_ends_on and not today <= day <= today + _LONGEST_INSPECTION):
            text = _("Choose a day from today to %(count)d days ahead.")
            raise forms.ValidationError(text % {"count": _LONGEST_INSPECTION.days})
        return day

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        role, is_active = data.get("role"), data.get("is_active", True)
        if role == User.Role.RELATIVE and is_active and not data.get("family"):
            self.add_error("family" if "family" in self.fields else None, _("Say whose relative this is."))
        if role == User.Role.STAFF and data.get("family"):
            self.add_error("family", _("Staff who have a relative here need a second account, as a relative."))
        if role == User.Role.NEIGHBOUR and data.get("family"):
            self.add_error("family", _("A neighbour sees only alerts. Leave these unticked, or make them a relative."))
        if role == User.Role.INSPECTOR and data.get("family"):
            self.add_error("family", _("An inspector who has a relative here needs a second account, as a relative."))
        if role == User.Role.INSPECTOR and data.get("wings"):
            self.add_error("wings", _("An inspector reads the whole home’s records. Leave the wings unticked."))
        others = User.objects.administrators().exclude(pk=self.instance.pk).exclude(password__startswith="!")
        if self.instance.is_admin and not (role == User.Role.ADMIN and is_active) and not others:
            self.add_error(None, _("This is the only administrator who can sign in. Add another first."))
        if "on_duty" in data and (role not in User.CARER_ROLES or not is_active):
            data["on_duty"] = False
        return data


class ProfileForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["name", "email", "phone", "is_near", "tell_falls", "tell_progress", "tell_mornings"]
        labels = {"is_near": _("I could be with them within ten minutes")}
        help_texts = {"phone": _("Others in the circle can ring you on it during an alert.")}
        widgets = {"tell_falls": forms.RadioSelect}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        user = self.instance
        if not user.in_circle:
            del self.fields["phone"], self.fields["is_near"]
        if user.in_circle or not user.family.exists():
            del self.fields["tell_falls"], self.fields["tell_progress"]
        if not (user.tell_mornings or user.family.filter(consent_family_activity=True).exists()):
            del self.fields["tell_mornings"]


class ApiTokenForm(forms.ModelForm[ApiToken]):
    user = forms.ModelChoiceField(
        User.objects.carers(), label=_("Acts as"), help_text=_("The token sees no more than this person does.")
    )
    scopes = forms.MultipleChoiceField(choices=ApiToken.Scope, widget=forms.CheckboxSelectMultiple, label=_("It may"))

    class Meta:
        model = ApiToken
        fields = ["name", "user", "scopes"]


def attempted_username(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    """Failures are counted by this, so that changing the spelling's case earns no more tries."""
    return str((credentials or request.POST).get("username", "")).strip().lower()
