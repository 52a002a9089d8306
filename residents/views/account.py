"""Users' own settings."""

import base64

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django_otp.plugins.otp_totp.models import TOTPDevice

from core import change_notice
from residents import audit, languages
from residents.accounts.access import Request, own_account
from residents.forms.people import CodeForm, LanguageForm, ProfileForm
from residents.models import Site, User
from residents.views.pages import edit, form_page, submitted


@own_account
def profile(request: Request) -> HttpResponse:
    form = ProfileForm(submitted(request), instance=User.objects.get(pk=request.user.pk))
    return edit(
        request,
        form,
        _("About you"),
        action=gettext_noop("Changed their own details"),
        then=lambda saved: reverse("account"),
    )


@own_account
def language(request: Request) -> HttpResponse:
    def in_new_language(saved: User) -> str:
        translation.activate(languages.of_page(saved, request.headers.get("Accept-Language", ""), Site.get()))
        return reverse("account")

    return edit(
        request,
        LanguageForm(submitted(request), instance=User.objects.get(pk=request.user.pk)),
        _("Language"),
        action=gettext_noop("Changed their own details"),
        then=in_new_language,
        intro=_(
            "Your pages and your messages use it. A language model wrote the translations, so they may have errors."
        ),
        back=reverse("account"),
    )


@own_account
def change_password(request: Request) -> HttpResponse:
    form = PasswordChangeForm(request.user, submitted(request))
    if not form.is_valid():
        return form_page(request, form, _("Change your password"), back=reverse("account"))
    update_session_auth_hash(request, form.save())
    audit.record(request.user, gettext_noop("Changed their password"))
    change_notice.announce()
    messages.success(request, _("Your password is changed. Your other devices are signed out."))
    return redirect("account")


@own_account
def two_step(request: Request) -> HttpResponse:
    """A right code switches the second step on, or off again."""
    device = TOTPDevice.objects.get_or_create(user=request.user, defaults={"confirmed": False, "name": "app"})[0]
    form = CodeForm(device, submitted(request))
    if form.is_valid():
        if device.confirmed:
            device.delete()
            audit.record(request.user, gettext_noop("Switched two-step sign-in off"))
            messages.success(request, _("Two-step sign-in is off."))
        else:
            TOTPDevice.objects.filter(pk=device.pk).update(confirmed=True)
            audit.record(request.user, gettext_noop("Switched two-step sign-in on"))
            messages.success(request, _("Two-step sign-in is on."))
        return redirect("account")
    secret = {} if device.confirmed else {"uri": device.config_url, "key": base64.b32encode(device.bin_key).decode()}
    button = _("Switch off") if device.confirmed else _("Switch on")
    return form_page(request, form, _("Two-step sign-in"), template="residents/two_step.html", button=button, **secret)
