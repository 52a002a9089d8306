"""Going on and off duty, and drills."""

import uuid

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from alerts import duty
from residents.access import Request, carers_only
from residents.views.pages import confirm


@carers_only
@require_POST
def go_on_duty(request: Request) -> HttpResponse:
    duty.set_on_duty(request.user, True, timezone.now())
    return redirect("drills")


@carers_only
@require_POST
def go_off_duty(request: Request) -> HttpResponse:
    if duty.is_last_on_duty(request.user) and "confirmed" not in request.POST:
        text = "If you go off duty, an alarm tells the administrators until someone else comes on."
        return confirm(request, "You are the only one on duty", text, "Go off duty anyway", reverse("home"))
    duty.set_on_duty(request.user, False, timezone.now())
    return redirect("home")


def drills(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "alerts/drills.html")
    shared = request.user.is_admin and "shared" in request.POST
    return redirect("drill", duty.start_drill(request.user, timezone.now(), shared_channels=shared).pk)


def drill(request: Request, pk: uuid.UUID) -> HttpResponse:
    incident = get_object_or_404(request.user.drills, pk=pk)
    answered = incident.deliveries.filter(answered_at__isnull=False).first()
    return render(request, "alerts/drill.html", {"incident": incident, "answered": answered})
