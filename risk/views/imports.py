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
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from alerts.lifecycle import RefusedError
from residents import audit
from residents.accounts.access import Request, carers_only
from residents.models import Resident, Site
from residents.views.pages import next_url, page_of, submitted
from risk.forms.imports import PreviewForm, QuestionForm, RulingForm, UploadForm
from risk.imports import batches, corrections, overlaps, preview, uploads
from risk.imports.corrections import Ruling
from risk.models import Batch, Packet, Part
from risk.views.bedside import visible_resident
from risk.views.emergencies import tell_of_emergencies


def _visible(request: Request, pk: uuid.UUID) -> Batch:
    return get_object_or_404(Batch.objects.visible_to(request.user), pk=pk)


def _refusal(text: str) -> HttpResponse:
    return HttpResponse(text, "text/plain; charset=utf-8", status=409)


def _receive(batch: Batch, offset: int, piece: bytes) -> None:
    uploads.receive(batch, offset, piece)
    if batch.state == Batch.State.WAITING:
        preview.queue(batch)


def _begin(request: Request, form: UploadForm) -> HttpResponse:
    batch = form.save()
    audit.record(request.user, gettext_noop("Uploaded a file of readings"), batch.about_id, batch.pk)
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
    audit.record_in_room(request.user, gettext_noop("Viewed readings"), list(seen) if len(parts) == 1 else [], batch.pk)
    return parts


def _days(packets: Any) -> dict[int, int]:
    return dict(packets.order_by().values_list("part").annotate(Count("pk")))


@transaction.atomic
def _assign(batch: Batch, form: PreviewForm, parts: list[Part]) -> set[uuid.UUID]:
    """Gives each part to the resident who was chosen, and says which of them Fallwatch had not suggested."""
    moved = [(part, form.resident_of(part)) for part in parts if part.resident != form.resident_of(part)]
    if Batch.objects.select_for_update().filter(pk=batch.pk, state=Batch.State.PREVIEW).exists():
        for part, resident in moved:
            Part.objects.filter(pk=part.pk).update(resident=resident)
    return {resident.pk for part, resident in moved if resident}


def _store(request: Request, batch: Batch, ruling: Ruling | None) -> HttpResponse:
    try:
        stored = batches.publish(batch, request.user, timezone.now(), ruling)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect("import_readings")
    uploads.remove(batch)
    messages.success(request, _("Imported.") if stored.batch else _("This file was imported before. Nothing changed."))
    tell_of_emergencies(request, stored)
    return redirect(stored.batch or "import_readings")


def _rows(batch: Batch, parts: list[Part]) -> list[dict[str, Any]]:
    """For each part, its days, and how many of them another batch holds too."""
    days, new = _days(Packet.objects.filter(part__batch=batch)), _days(overlaps.new_packets(batch))
    return [{"part": p, "days": days.get(p.pk, 0), "known": days.get(p.pk, 0) - new.get(p.pk, 0)} for p in parts]


def _preview(request: Request, batch: Batch) -> HttpResponse:
    column_map, unknown = preview.column_map(request.POST), batch.report.get("unknown_headings", [])
    if unknown and request.method == "POST" and ("preview" in request.POST or not column_map.is_as_shown):
        column_map.remember()
        preview.answer(batch, {})
        return redirect(batch)
    parts, visible = _parts(request, batch), Resident.objects.visible_to(request.user)
    form = PreviewForm(submitted(request), batch, parts, visible)
    newly_chosen = _assign(batch, form, parts) if form.is_valid() else set()
    clashes = overlaps.clashes(batch)
    # The page could not show the clashes of someone who has only now been chosen.
    is_unseen = bool(newly_chosen & clashes.resident_ids)
    ruling_form = RulingForm(None if is_unseen else submitted(request), clashes)
    if form.is_valid() and (not clashes.count or ruling_form.is_valid()):
        return _store(request, batch, Ruling(ruling_form.cleaned_data["ruling"]) if clashes.count else None)
    rows = [
        row | {"field": form.field_of(row["part"]), "resident": form.resident_of(row["part"])}
        for row in _rows(batch, parts)
    ]
    names = dict(visible.filter(pk__in=clashes.resident_ids).values_list("pk", "name"))
    listed = [(names[clash.resident_id], clash) for clash in clashes.listed if clash.resident_id in names]
    context = {"batch": batch, "form": form, "rows": rows, "ruling_form": ruling_form}
    context |= {"column_map": column_map, "columns_form": column_map.form(unknown)}
    return render(request, "risk/preview.html", context | {"clashes": listed, "clash_count": clashes.count})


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
            preview.answer(batch, form.options())
            return redirect(batch)
    return render(request, "risk/batch.html", context)


@carers_only
def discard_batch(request: Request, pk: uuid.UUID) -> HttpResponse:
    batch = _visible(request, pk)
    is_stored, is_file = batch.state == Batch.State.STORED, batch.origin == Batch.Origin.FILE
    if request.method != "POST" or (is_stored and "confirmed" not in request.POST):
        parts = [part for part in _parts(request, batch) if part.resident]
        replaced = batch.options.get(corrections.OPTION) == Ruling.REPLACE
        context = {"batch": batch, "rows": _rows(batch, parts), "replaced": replaced}
        return render(request, "risk/undo.html", context | {"back": next_url(request, batch.get_absolute_url())})
    resident = Resident.objects.filter(parts__batch=batch).first()
    batches.discard(batch, request.user)
    messages.success(request, _("The readings were undone.") if is_stored else _("Nothing was imported."))
    after = reverse("import_readings") if is_file or not resident else reverse("resident_readings", args=[resident.pk])
    return redirect(next_url(request, after))


@carers_only
def resident_readings(request: Request, pk: uuid.UUID) -> HttpResponse:
    resident = visible_resident(request, pk)
    audit.record_once(request.user, gettext_noop("Viewed readings"), pk)
    parts = resident.parts.filter(batch__state=Batch.State.STORED).select_related("batch__user")
    page = page_of(request, parts.order_by("-batch__stored_at", "-pk"))
    own = Batch.objects.visible_to(request.user).filter(pk__in=[part.batch_id for part in page])
    return render(request, "risk/readings.html", {"resident": resident, "page": page, "may_open": set(own)})
