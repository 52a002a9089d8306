"""Importing a file, and looking over or undoing any batch of readings."""

import uuid
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from alerts.lifecycle import RefusedError
from residents import audit
from residents.access import Request, carers_only
from residents.models import Resident, Site
from residents.views.pages import confirm, page_of, submitted
from risk.forms.imports import PreviewForm, QuestionForm, UploadForm
from risk.intake import importing, storing, uploads
from risk.models import Batch, Packet, Part
from risk.views.bedside import tell_of_alerts, visible_resident

_REPEATED = (
    "These readings were all imported before. Nothing changed. "
    "If a later import gave another total for a day, that still stands: undo that import to go back."
)


def _visible(request: Request, pk: uuid.UUID) -> Batch:
    return get_object_or_404(Batch.objects.visible_to(request.user), pk=pk)


def _refusal(text: str) -> HttpResponse:
    return HttpResponse(text, "text/plain; charset=utf-8", status=409)


def _receive(batch: Batch, offset: int, piece: bytes) -> None:
    uploads.receive(batch, offset, piece)
    if batch.state == Batch.State.WAITING:
        importing.queue(batch)


def _begin(request: Request, form: UploadForm) -> HttpResponse:
    batch = form.save()
    audit.record(request.user, "Uploaded a file of readings", batch.about_id, batch.pk)
    if not (file := form.cleaned_data["file"]):
        urls = {"pieces": reverse("upload_piece", args=[batch.pk]), "page": batch.get_absolute_url()}
        return JsonResponse({"piece_bytes": uploads.PIECE_BYTES, **urls})
    try:
        for offset in range(0, batch.size_bytes, uploads.PIECE_BYTES):
            _receive(batch, offset, file.read(uploads.PIECE_BYTES))
    except RefusedError as refusal:
        messages.error(request, str(refusal))
    return redirect(batch)


@carers_only
def import_readings(request: Request) -> HttpResponse:
    initial = {"zone": Site.get().time_zone, "about": request.GET.get("resident")}
    form = UploadForm(request.user, submitted(request), request.FILES or None, initial=initial)
    if form.is_valid():
        return _begin(request, form)
    if form.errors and request.headers.get("X-Background"):
        return _refusal(" ".join(str(text) for texts in form.errors.values() for text in texts))
    files = Batch.objects.visible_to(request.user).filter(origin=Batch.Origin.FILE).select_related("user")
    return render(request, "risk/import.html", {"form": form, "page": page_of(request, files.defer("report"))})


@carers_only
@require_POST
def upload_piece(request: Request, pk: uuid.UUID) -> HttpResponse:
    batch, offset = get_object_or_404(Batch, pk=pk, user=request.user), request.GET.get("offset", "")
    try:
        _receive(batch, int(offset[:12]) if offset.isdecimal() else batch.size_bytes, request.body)
    except RefusedError as refusal:
        return _refusal(str(refusal))
    return HttpResponse(status=204)


def _parts(request: Request, batch: Batch) -> list[Part]:
    parts = list(batch.parts.select_related("resident"))
    seen = Resident.objects.visible_to(request.user).filter(parts__batch=batch).distinct()
    audit.record_in_room(request.user, "Viewed readings", list(seen) if len(parts) == 1 else [], batch.pk)
    return parts


def _days(packets: Any) -> dict[int, int]:
    return dict(packets.order_by().values_list("part").annotate(Count("pk")))


def _store(request: Request, batch: Batch, form: PreviewForm, parts: list[Part]) -> HttpResponse:
    moved = [(part, form.resident_of(part)) for part in parts if part.resident != form.resident_of(part)]
    try:
        with transaction.atomic():
            if Batch.objects.select_for_update().filter(pk=batch.pk, state=Batch.State.PREVIEW).exists():
                for part, resident in moved:
                    Part.objects.filter(pk=part.pk).update(resident=resident)
        stored = storing.publish(batch, request.user, timezone.now())
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect("import_readings")
    messages.success(request, "Imported." if stored.batch else _REPEATED)
    tell_of_alerts(request, stored.alerts)
    return redirect(stored.batch or "import_readings")


def _preview(request: Request, batch: Batch) -> HttpResponse:
    parts = _parts(request, batch)
    form = PreviewForm(submitted(request), batch, parts, Resident.objects.visible_to(request.user))
    if form.is_valid():
        return _store(request, batch, form, parts)
    days, new = _days(Packet.objects.filter(part__batch=batch)), _days(storing.new_packets(batch))
    rows = [
        {"part": p, "field": form.field_of(p), "resident": form.resident_of(p), "days": days.get(p.pk, 0)}
        | {"known": days.get(p.pk, 0) - new.get(p.pk, 0)}
        for p in parts
    ]
    return render(request, "risk/preview.html", {"batch": batch, "form": form, "rows": rows})


@carers_only
def batch(request: Request, pk: uuid.UUID) -> HttpResponse:
    batch = _visible(request, pk)
    context: dict[str, Any] = {"batch": batch}
    if batch.state == Batch.State.PREVIEW:
        return _preview(request, batch)
    if batch.state == Batch.State.STORED:
        context["parts"] = [part for part in _parts(request, batch) if part.resident]
    if batch.state == Batch.State.QUESTION:
        context["form"] = form = QuestionForm(submitted(request), batch.report["needs"])
        if form.is_valid():
            importing.answer(batch, form.options())
            return redirect(batch)
    return render(request, "risk/batch.html", context)


@carers_only
def discard_batch(request: Request, pk: uuid.UUID) -> HttpResponse:
    batch = _visible(request, pk)
    is_stored, is_file = batch.state == Batch.State.STORED, batch.origin == Batch.Origin.FILE
    if request.method != "POST" or (is_stored and "confirmed" not in request.POST):
        text = "These readings will be deleted, and the scores worked out again. An alert that they raised stays open."
        return confirm(request, "Undo these readings?", text, "Undo", batch.get_absolute_url())
    resident = Resident.objects.filter(parts__batch=batch).first()
    storing.discard(batch, request.user)
    messages.success(request, "The readings are gone." if is_stored else "Nothing was imported.")
    return redirect("import_readings") if is_file or not resident else redirect("resident_readings", resident.pk)


@carers_only
def resident_readings(request: Request, pk: uuid.UUID) -> HttpResponse:
    resident = visible_resident(request, pk)
    audit.record_once(request.user, "Viewed readings", pk)
    parts = resident.parts.filter(batch__state=Batch.State.STORED).select_related("batch__user")
    page = page_of(request, parts.order_by("-batch__stored_at", "-pk"))
    own = Batch.objects.visible_to(request.user).filter(pk__in=[part.batch_id for part in page])
    return render(request, "risk/readings.html", {"resident": resident, "page": page, "may_open": set(own)})
