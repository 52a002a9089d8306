"""Pages to print and hand out. Each sheet is in the language of whoever will read it."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from residents import audit, consent, languages
from residents.accounts import invitations
from residents.accounts.access import Request, admins_only
from residents.models import Resident, Site, User


@admins_only
def print_invitations(request: Request) -> HttpResponse:
    """For everyone who has not yet chosen a password."""
    site, sheets = Site.get(), []
    for person in User.objects.filter(is_active=True, password__startswith="!"):
        audit.record_once(request.user, gettext_noop("Made a password link"), detail=person.username)
        link = site.link(invitations.password_path(person))
        sheets.append({"person": person, "link": link, "language": languages.of_messages(person, site)})
    context = {"title": _("Invitations"), "sheets": sheets, "until": timezone.now() + invitations.lasts()}
    return render(request, "papers/invitations.html", context)


@admins_only
def print_consent_forms(request: Request) -> HttpResponse:
    """For those who are due to be asked."""
    site, today = Site.get(), timezone.localdate()
    due = [
        entry.resident
        for entry in consent.register(Resident.objects.all(), today)
        if entry.is_due or "all" in request.GET
    ]
    audit.record_once(request.user, gettext_noop("Viewed the consent register"))
    sheets = [{"resident": each, "language": languages.offered(each.voice_language)} for each in due]
    context = {"title": _("Consent forms"), "sheets": sheets, "questions": consent.questions(site).values()}
    return render(request, "papers/consent_forms.html", context)
