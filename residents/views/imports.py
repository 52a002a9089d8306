"""The pages that import a list of residents, and undo that."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

import sheets.residents
from core import change_notice, locks
from residents import unwatched
from residents.accounts.access import Request, admins_only
from residents.forms.imports import DateOrderForm, LossesForm, MatchesForm
from residents.imports import importer, undo, uploads
from residents.imports.importer import Answer, Decided
from residents.imports.mapping import PERSON_LABELS, ColumnMap
from residents.models.imports import ResidentImport
from residents.views.pages import submitted

_LOCK = "resident imports"
_EARLIER_SHOWN = 10
_COLUMNS = PERSON_LABELS | {
    "room": importer.LABELS["room"],
    "wing": gettext_lazy("Wing"),
    "admitted": importer.LABELS["admitted_on"],
    "discharged": importer.LABELS["discharged_on"],
    "anticoagulants": importer.LABELS["anticoagulants"],
    "notes": importer.LABELS["care_notes"],
    "born": importer.LABELS["born_on"],
    "allergies": importer.LABELS["allergies"],
    "doctor": importer.LABELS["doctor"],
    "doctor-phone": gettext_lazy("The doctor’s phone number"),
    "kin": importer.LABELS["next_of_kin"],
    "kin-phone": gettext_lazy("The next of kin’s phone number"),
}


def _store(request: Request, decided: Decided, losses: list[unwatched.Loss]) -> None:
    if not decided:
        messages.success(request, _("Everyone in the list is already here. Nothing changed."))
        return
    batch = importer.store(decided, request.user, timezone.now())
    unwatched.record(losses, request.user)
    change_notice.announce()
    added, sentences = sum(answer is Answer.ADD for line, answer in decided), []
    if added:
        text = ngettext(
            "Added %(count)d resident. Record their consent: until then their room is not watched.",
            "Added %(count)d residents. Record each one’s consent: until then their room is not watched.",
            added,
        )
        sentences.append(text % {"count": added})
    if changed := len(decided) - added:
        text = ngettext("Changed %(count)d resident.", "Changed %(count)d residents.", changed)
        sentences.append(text % {"count": changed})
    url = reverse("undo_import", args=[batch.pk])
    messages.success(request, format_html('{} <a href="{}">{}</a>', " ".join(sentences), url, _("Undo…")))


def _review(request: Request, listed: sheets.residents.ResidentList, answers: Any) -> dict[str, Any] | None:
    """What the preview shows, or None once every question is answered and the list is stored."""
    today = timezone.localdate()
    preview = importer.preview(listed, today)
    if preview.problems:
        return {"problems": preview.problems}
    matches = MatchesForm(answers, preview)
    decided = preview.decided(matches.answers())
    losses = importer.losses(decided, today)
    losses_form = LossesForm(answers, losses)
    if matches.is_valid() and losses_form.is_valid():
        _store(request, decided, losses)
        return None
    return {
        "matches": matches,
        "questions": list(matches.questions()),
        "losses": losses_form,
        "new": [line for line in preview.lines if not line.match],
        "unchanged": [line for line in preview.lines if line.match and not line.answers],
    }


@admins_only
def import_residents(request: Request) -> HttpResponse:
    content, context = uploads.received(request)
    earlier = (
        ResidentImport.objects.annotate(count=Count("changes")).filter(count__gt=0).select_related("by").order_by("-at")
    )
    context["earlier"] = earlier[:_EARLIER_SHOWN]
    if content is None:
        return render(request, "residents/import.html", context)
    order_form = DateOrderForm(request.POST)
    order = order_form.cleaned_data["order"] if order_form.is_valid() else None
    column_map = ColumnMap("residents", _COLUMNS, request.POST)
    listed = sheets.residents.read(content, order, timezone.localdate(), column_map.chosen)
    context |= {"order": order, "remarks": listed.remarks}
    context |= {"column_map": column_map, "columns_form": column_map.form(listed.unknown_headings)}
    if listed.date_question:
        context |= {"order_form": DateOrderForm(), "example": listed.date_question}
        return render(request, "residents/import.html", context)
    if "store" in request.POST and column_map.is_as_shown:
        with transaction.atomic():
            locks.hold(_LOCK)
            shown = _review(request, listed, request.POST)
            if shown is None:
                column_map.remember()
    else:
        shown = _review(request, listed, None)
    return redirect("residents") if shown is None else render(request, "residents/import.html", context | shown)


@admins_only
def undo_import(request: Request, pk: int) -> HttpResponse:
    batch = get_object_or_404(ResidentImport, pk=pk)
    plan = undo.plan(batch)
    losses = plan.losses(timezone.localdate())
    form = LossesForm(submitted(request), losses)
    if not (form.is_valid() and "confirmed" in request.POST):
        return render(request, "residents/undo_import.html", {"batch": batch, "plan": plan, "losses": form})
    undo.reverse_changes(batch, plan, request.user)
    unwatched.record(losses, request.user)
    undo.remove_added(batch, plan, request.user)
    change_notice.announce()
    messages.success(request, _("The import was undone."))
    return redirect("residents")
