"""Entering one resident's vital signs, and their Morse assessment."""

import uuid
from collections.abc import Sequence
from datetime import date, timedelta

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone

from alerts.models import Incident
from residents import audit
from residents.access import Request, carers_only
from residents.models import Resident, User
from residents.views.pages import form_page, next_url, submitted
from risk.forms.rounds import MorseForm, VitalsForm
from risk.inference import morse
from risk.intake import storing
from risk.models import Batch, Profile
from risk.scoring import daily
from risk.scoring.record import FALL_DAYS
from risk.showing import roll


def visible_resident(request: Request, pk: uuid.UUID) -> Resident:
    return get_object_or_404(Resident.objects.visible_to(request.user).select_related("room"), pk=pk)


def tell_of_alerts(request: Request, alerts: Sequence[Incident]) -> None:
    for alert in alerts:
        messages.error(request, f"{alert.resident} has vital signs at the Emergency level. An alert is open.")


def _next_on_round(user: User, resident: Resident, day: date) -> Resident | None:
    residents = roll.present(user, day)
    after = residents[residents.index(resident) + 1 :] if resident in residents else []
    taken = roll.vitals_taken([other.pk for other in after], day)
    return next((other for other in after if other.pk not in taken), None)


@carers_only
def enter_vitals(request: Request, pk: uuid.UUID) -> HttpResponse:
    resident, form, now = visible_resident(request, pk), VitalsForm(submitted(request)), timezone.now()
    is_round = "round" in request.GET
    following = _next_on_round(request.user, resident, timezone.localdate()) if is_round else None
    back = reverse("vitals_round") if is_round else resident.get_absolute_url()
    if not form.is_valid():
        context = {"resident": resident, "following": following, "back": back, "is_round": is_round}
        return form_page(request, form, f"Vital signs: {resident}", template="risk/vitals.html", **context)
    stored = storing.add(form.readings(resident), Batch.Origin.FORM, request.user, now)
    daily.catch_up(now, [pk])
    messages.success(request, f"Saved for {resident}.")
    tell_of_alerts(request, stored.alerts)
    if stored.alerts:
        return redirect("home")
    return redirect(f"{reverse('enter_vitals', args=[following.pk])}?round" if following else back)


@carers_only
def assess(request: Request, pk: uuid.UUID) -> HttpResponse:
    resident, now = visible_resident(request, pk), timezone.now()
    fall = resident.incidents.falls().filter(down_at__gt=now - timedelta(days=FALL_DAYS)).order_by("down_at").last()
    form, back = MorseForm(submitted(request), initial={"history": fall and "yes"}), resident.get_absolute_url()
    if not form.is_valid():
        audit.record_once(request.user, "Viewed Morse assessments", pk)
        context = {"resident": resident, "fall": fall, "earlier": resident.assessments.all()[:12]}
        title = f"Morse Fall Scale: {resident}"
        return form_page(request, form, title, template="risk/morse.html", back=next_url(request, back), **context)
    with transaction.atomic():
        answers = form.cleaned_data
        made = resident.assessments.create(
            at=now, answers=answers, total=morse.total(answers), made_by=request.user.name
        )
        audit.record(request.user, "Made a Morse assessment", pk)
        Profile.mark_changed([pk], timezone.localdate(now))
    daily.catch_up(now, [pk])
    messages.success(request, f"{resident}’s Morse score is {made.total}: {made.band.label}.")
    return redirect(next_url(request, back))
