"""Pages that list, add and change residents."""

import uuid

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from core import change_notice
from residents import audit
from residents.accounts.access import Request, admins_only, carers_only
from residents.forms.residents import ResidentForm
from residents.models import Resident, Site
from residents.views.pages import edit, page_of, submitted


@carers_only
def residents(request: Request) -> HttpResponse:
    rows = Resident.objects.visible_to(request.user).select_related("room").prefetch_related("absences")
    query, former = request.GET.get("q", "").strip(), "former" in request.GET
    today = timezone.localdate()
    current = rows.current(today)
    rows = (rows.exclude(pk__in=current) if former else current).filter(name__icontains=query)
    audit.record(request.user, gettext_noop("Viewed the list of residents"))
    page = page_of(request, rows)
    away = [] if former else [resident for resident in page if resident.absence_on(today)]
    blocking = current.filter(consent_monitoring=False, admitted_on__lte=today).exclude(room=None)
    unwatched_rooms = set() if former else set(blocking.values_list("room", flat=True))
    context = {"page": page, "q": query, "former": former, "away": away, "unwatched_rooms": unwatched_rooms}
    dates = current.select_related(None).prefetch_related(None).only("consent_review_on", "consent_recorded_at")
    context["consents_due"] = sum(resident.is_consent_due(today) for resident in dates)
    return render(request, "residents/residents.html", context)


def _next_page(resident: Resident | None) -> str:
    """Where "Save and next" leads: to another new resident, or to the next in the list."""
    if resident is None:
        return reverse("add_resident")
    listed = list(Resident.objects.current(timezone.localdate()).values_list("pk", flat=True))
    later = listed[listed.index(resident.pk) + 1 :] if resident.pk in listed else []
    return reverse("edit_resident", args=[later[0]]) if later else ""


@admins_only
def edit_resident(request: Request, pk: uuid.UUID | None = None) -> HttpResponse:
    resident = get_object_or_404(Resident, pk=pk) if pk else None
    instance = resident or Resident()
    instance.changed_by = request.user
    site = Site.get()
    initial = {} if resident else {"room": request.GET.get("room"), "voice_language": site.voice_language}
    if resident and request.method == "GET":
        audit.record(request.user, gettext_noop("Viewed a resident"), pk)
    back = reverse("resident_settings", args=[pk]) if resident else reverse("residents")
    after = _next_page(resident)
    return edit(
        request,
        ResidentForm(submitted(request), instance=instance, initial=initial),
        _("Change %(name)s") % {"name": resident} if resident else _("Add a resident"),
        action=audit.CHANGED_RESIDENT if resident else gettext_noop("Added a resident"),
        then=lambda saved: (
            after if after and "go_on" in request.POST else back if resident else saved.get_absolute_url()
        ),
        goes_on=after and not site.is_family_home,
        back=back,
    )


@admins_only
def review_consent(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "residents/review_consent.html")
    if Site.objects.exclude(review_consent_since=None).update(review_consent_since=None):
        audit.record(request.user, audit.REVIEWED_AFTER_RESTORE)
        change_notice.announce()
    return redirect("home")
