"""The shapes that most pages take."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db import models, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone, translation
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

import sheets
from core import change_notice
from core.phrases import Phrase
from residents import audit, audit_details
from residents.accounts.access import Request
from residents.models import Resident

M = TypeVar("M", bound=models.Model)
T = TypeVar("T")


def submitted(request: HttpRequest) -> Any:
    """What to bind a form to. An empty POST is still a submission."""
    return request.POST if request.method == "POST" else None


def form_page(request: HttpRequest, form: forms.BaseForm, title: StrOrPromise, **context: Any) -> HttpResponse:
    template = context.pop("template", "form_page.html")
    return render(request, template, {"form": form, "title": title, **context})


def _stored_columns(row: models.Model, *, lock: bool = False) -> dict[str, Any]:
    rows = type(row)._base_manager.filter(pk=row.pk).order_by("pk")
    return {} if row._state.adding else dict((rows.select_for_update() if lock else rows).values().first() or {})


def _take_newer_columns(row: models.Model, before: dict[str, Any]) -> None:
    """Saving writes every column, which would undo what others stored while the form was being checked."""
    for column, value in _stored_columns(row, lock=True).items():
        if column in before and value != before[column] and getattr(row, column) == before[column]:
            setattr(row, column, value)


def _audit_detail(subject: Phrase | str, changes: str) -> Phrase | str:
    if isinstance(subject, Phrase):
        return audit_details.with_changes(subject, changes) if changes else subject
    return "; ".join(filter(None, [subject, changes]))


def edit(
    request: Request,
    form: "forms.ModelForm[M]",
    title: StrOrPromise,
    *,
    action: str,
    then: Callable[[M], str],
    resident_id: uuid.UUID | None = None,
    audit_subject: Callable[[M], Phrase | str] = lambda saved: "",
    audit_values: bool = True,
    **context: Any,
) -> HttpResponse:
    """Shows a model's form; or saves it, audits the change and moves on."""
    before = _stored_columns(form.instance) if form.is_bound else {}
    if not form.is_valid():
        return form_page(request, form, title, **context)
    with transaction.atomic():
        _take_newer_columns(form.instance, before)
        saved = form.save()
        with translation.override(None):
            detail = _audit_detail(audit_subject(saved), audit.changes(form) if audit_values else "")
        audit.record(request.user, action, saved.pk if isinstance(saved, Resident) else resident_id, detail)
        change_notice.announce()
    messages.success(request, gettext_lazy("Saved."))  # Lazy, since what was saved may be the language.
    return redirect(then(saved))


def confirm(
    request: HttpRequest, title: StrOrPromise, text: StrOrPromise, button: StrOrPromise, back: str
) -> HttpResponse:
    return render(request, "confirm.html", {"title": title, "text": text, "button": button, "back": back})


def next_url(request: HttpRequest, default: str = "/") -> str:
    url = request.POST.get("next") or request.GET.get("next", "")
    return url if url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None) else default


def page_of(request: HttpRequest, rows: "models.QuerySet[Any, T] | Sequence[T]") -> Page[T]:
    return Paginator(rows, 50).get_page(request.GET.get("page"))


def _cell(value: object) -> object:
    if isinstance(value, datetime):
        return timezone.localtime(value).isoformat(" ", "seconds")
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else value if isinstance(value, int | float) else str(value)


def csv_file(name: str, rows: Callable[[], Iterable[Iterable[object]]]) -> HttpResponse:
    """Programs read these files, so the rows are made with translation switched off."""
    with translation.override(None):
        table = sheets.write(map(_cell, row) for row in rows())
    disposition = content_disposition_header(True, f"fallwatch-{name}.csv")
    return HttpResponse(table, "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})
