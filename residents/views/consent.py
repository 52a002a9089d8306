"""The consent register, and reviewing one resident's consent."""

import uuid

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from residents import audit, consent
from residents.accounts.access import Request, admins_only, record_readers
from residents.forms.consent_grid import Grid
from residents.forms.residents import ConsentReviewForm
from residents.forms.stale import SHOWN_PREFIX
from residents.models import Resident
from residents.views.pages import csv_file, submitted

_GRID_ROWS = 20
"""Django refuses a form of more than 1,000 fields, and a row has about 30."""


@record_readers
def register(request: Request) -> HttpResponse:
    today = timezone.localdate()
    entries = consent.register(Resident.objects.visible_to(request.user), today)
    if "csv" in request.GET and entries:
        audit.record(request.user, gettext_noop("Exported the consent register"))
        return csv_file(f"consent-{today}", lambda: [entries[0].facts, *(entry.facts.values() for entry in entries)])
    audit.record(request.user, gettext_noop("Viewed the consent register"))
    return render(request, "residents/consent.html", {"entries": entries, "due": sum(e.is_due for e in entries)})


@record_readers
def of_resident(request: Request, pk: uuid.UUID) -> HttpResponse:
    resident = get_object_or_404(Resident.objects.visible_to(request.user), pk=pk)
    may_review = request.user.is_admin and resident.consent_recorded_at
    form = ConsentReviewForm(submitted(request)) if may_review else None
    if form and form.is_valid():
        consent.record_review(pk, form.cleaned_data["next_on"], request.user, timezone.now())
        messages.success(request, _("The review is recorded."))
        return redirect("consent_register")
    audit.record(request.user, gettext_noop("Viewed a resident’s consent"), pk)
    context = {"resident": resident, "form": form, "back": reverse("consent_register"), **consent.card(resident)}
    return render(request, "residents/resident_consent.html", context)


@admins_only
def grid(request: Request) -> HttpResponse:
    """A form names its own residents, since a move or an admission shifts everyone along the pages."""
    living = Resident.objects.current(timezone.localdate()).select_related("room")
    living = living.order_by("room__wing__sort_key", "room__sort_key", "name", "pk")
    page = Paginator(living, _GRID_ROWS).get_page(request.GET.get("page"))
    sent = [each for each in living if f"{SHOWN_PREFIX}{each.pk.hex}" in request.POST] if request.POST else list(page)
    form = Grid(submitted(request), sent)
    if not form.is_valid():
        audit.record_once(request.user, gettext_noop("Viewed the consent register"))
        return render(request, "residents/consent_grid.html", {"grid": form, "page": page})
    count = form.save(request.user)
    text = ngettext(
        "Recorded the consent of %(count)d resident.", "Recorded the consent of %(count)d residents.", count
    )
    messages.success(request, text % {"count": count} if count else _("Nothing was changed."))
    if "next" in request.POST and page.has_next():
        return redirect(f"{request.path}?page={page.next_page_number()}")
    return redirect("consent_register")
