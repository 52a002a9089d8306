"""Pages about incidents, during and afterwards."""

import uuid

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from alerts import lifecycle, media
from alerts.forms.incidents import EnteredFallForm, RecordForm
from alerts.models import FallRecord, Incident
from alerts.models.incident import TECHNICAL, Kind
from alerts.views.actions import visible_incident
from alerts.views.ranges import video_response
from residents import audit
from residents.access import Request, carers_only
from residents.views.pages import edit, form_page, page_of, submitted


@carers_only
def incidents(request: Request) -> HttpResponse:
    visible = Incident.objects.visible_to(request.user).select_related("room", "resident")
    lists = {
        "care": ("Residents", visible.exclude(kind__in=[*TECHNICAL, Kind.DRILL, Kind.TRIAL])),
        "records": ("Records to finish", visible.awaiting_record()),
        "technical": ("Technical and drills", visible.filter(kind__in=[*TECHNICAL, Kind.DRILL])),
        "trial": ("Trial mode", visible.filter(kind=Kind.TRIAL)),
    }
    shown = request.GET.get("show", "")
    shown = shown if shown in lists else "care"
    audit.record(request.user, "Viewed the list of incidents")
    tabs = {key: title for key, (title, _) in lists.items()}
    return render(
        request, "alerts/incidents.html", {"page": page_of(request, lists[shown][1]), "tabs": tabs, "shown": shown}
    )


def incident(request: Request, pk: uuid.UUID) -> HttpResponse:
    incident = visible_incident(request, pk)
    if incident.kind == Kind.DRILL and incident.drill_for == request.user:
        return redirect("drill", pk)
    audit.record(request.user, "Viewed an incident", incident.resident_id, pk)
    context = {"incident": incident, "visible": media.may_see(incident, request.user)}
    if not request.user.is_carer:
        return render(
            request, "alerts/incident_for_family.html", context | {"notes": incident.notes.filter(for_family=True)}
        )
    record = FallRecord.objects.filter(incident=incident).first()
    return render(request, "alerts/incident.html", context | {"notes": incident.notes.all(), "record": record})


def snapshot(request: Request, pk: uuid.UUID) -> HttpResponse:
    incident = visible_incident(request, pk)
    if not media.may_see(incident, request.user).stills or not (jpeg := media.read(incident.snapshot)):
        raise Http404
    audit.record_once(request.user, "Viewed a picture", incident.resident_id, pk)
    return HttpResponse(jpeg, "image/jpeg")


def clip(request: Request, pk: uuid.UUID) -> HttpResponse:
    incident = visible_incident(request, pk)
    if not media.may_see(incident, request.user).clips:
        raise Http404
    audit.record_once(request.user, "Played a clip", incident.resident_id, pk)
    return video_response(request, incident.clip)


@carers_only
def record(request: Request, pk: uuid.UUID) -> HttpResponse:
    incident = visible_incident(request, pk)
    if not incident.needs_attending:
        raise Http404
    record = FallRecord.objects.filter(incident=incident).first() or FallRecord(incident=incident)
    record.written_by = request.user.name
    if request.method == "GET":
        audit.record(request.user, "Opened a post-fall record", incident.resident_id, pk)
    return edit(
        request,
        RecordForm(submitted(request), instance=record),
        "Post-fall record",
        action="Wrote a post-fall record",
        resident_id=incident.resident_id,
        audit_subject=lambda _: str(pk),
        audit_values=False,
        then=lambda _: incident.get_absolute_url(),
        template="alerts/record.html",
        incident=incident,
        back=reverse("home"),
        back_label="Finish later",
    )


@carers_only
def enter_fall(request: Request) -> HttpResponse:
    form = EnteredFallForm(request.user, submitted(request))
    if not form.is_valid():
        intro = "For a fall that no camera reported. It calls nobody, and counts in the reports."
        return form_page(request, form, "Enter a fall", intro=intro, back=reverse("incidents"))
    entered = lifecycle.enter_fall(lifecycle.Actor.of(request.user), **form.cleaned_data, now=timezone.now())
    return redirect("record", entered.pk)
