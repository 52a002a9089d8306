"""Administrators' pages for users and API tokens."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST
from django_otp.plugins.otp_totp.models import TOTPDevice

from core import secrets
from residents import audit, audit_details
from residents.accounts import invitations
from residents.accounts.access import Request, admins_only
from residents.forms.people import ApiTokenForm, PersonForm
from residents.imports.staff import STAFF
from residents.models import ApiToken, Site, User
from residents.views.lists import import_list
from residents.views.pages import edit, submitted


@admins_only
def people(request: Request) -> HttpResponse:
    users = User.objects.order_by("-is_active", "role", "name").prefetch_related("wings", "family")
    return render(request, "residents/people.html", {"people": users, "today": timezone.localdate()})


@admins_only
def import_staff(request: Request) -> HttpResponse:
    return import_list(request, STAFF)


@admins_only
def edit_person(request: Request, pk: int | None = None) -> HttpResponse:
    person = get_object_or_404(User, pk=pk) if pk else User()
    if not pk:
        person.set_unusable_password()
    policies = list(dict.fromkeys(step.policy for step in person.policy_steps.all())) if pk else []

    def after_saving(saved: User) -> str:
        if policies and not saved.is_active:
            text = _("%(name)s is no longer called. Choose someone else under “Whom to call” for: %(policies)s.")
            messages.warning(request, text % {"name": saved.name, "policies": ", ".join(map(str, policies))})
        return reverse("people") if pk else reverse("invitation", args=[saved.pk])

    return edit(
        request,
        PersonForm(submitted(request), instance=person),
        person.name if pk else _("Invite someone"),
        action=gettext_noop("Changed a user") if pk else gettext_noop("Added a user"),
        audit_subject=lambda saved: (
            audit_details.inspector(saved.username, str(saved.access_ends_on)) if saved.is_inspector else saved.username
        ),
        then=after_saving,
        policies=policies,
        template="residents/person.html",
        button=_("Save") if pk else _("Make an invitation"),
        has_two_step=TOTPDevice.objects.filter(user=pk, confirmed=True).exists(),
        back=reverse("people"),
    )


@admins_only
def invitation(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk, is_active=True)
    audit.record(request.user, gettext_noop("Made a password link"), detail=person.username)
    link = Site.get().link(invitations.password_path(person))
    return render(request, "residents/invitation.html", {"person": person, "link": link})


@admins_only
@require_POST
def remove_two_step(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    TOTPDevice.objects.filter(user=person).delete()
    audit.record(request.user, gettext_noop("Switched two-step sign-in off"), detail=person.username)
    messages.success(request, _("%(person)s now signs in with a password alone.") % {"person": person})
    return redirect("people")


@admins_only
def api_tokens(request: Request) -> HttpResponse:
    form, token = ApiTokenForm(submitted(request)), None
    if form.is_valid():
        token = secrets.new_token()
        form.instance.digest = secrets.digest(token)
        audit.record(
            request.user, gettext_noop("Made an API token"), detail=", ".join([form.save().name, *form.instance.scopes])
        )
        form = ApiTokenForm()
    tokens = ApiToken.objects.select_related("user")
    return render(request, "residents/api_tokens.html", {"form": form, "token": token, "tokens": tokens})


@admins_only
@require_POST
def revoke_api_token(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=pk)
    audit.record(request.user, gettext_noop("Revoked an API token"), detail=token.name)
    token.delete()
    return redirect("api_tokens")
