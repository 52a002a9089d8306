"""The page that previews and imports a short list, such as that of the staff or the cameras."""

from typing import TypeVar

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from core import change_notice, locks
from residents.accounts.access import Request
from residents.imports import uploads
from residents.imports.mapping import ColumnMap
from residents.imports.plans import ListKind, Plan
from sheets import lists

T = TypeVar("T")


def import_list(request: Request, kind: ListKind[T]) -> HttpResponse:
    """All of it is stored, or none. Rows that are already here are left as they are."""
    content, context = uploads.received(request)
    context |= {"kind": kind, "title": kind.title, "back": reverse(kind.back)}
    if content is None:
        return render(request, "imports/list.html", context)
    column_map = ColumnMap(kind.name, kind.labels, request.POST)
    listing = lists.read(content, kind.columns, kind.required, column_map.chosen)
    plan: Plan[T] = Plan(problems=[listing.problem]) if listing.problem else kind.plan(listing.rows)
    if "store" in request.POST and column_map.is_as_shown and not plan.problems:
        with transaction.atomic():
            locks.hold(f"{kind.name} imports")
            if not (plan := kind.plan(listing.rows)).problems:
                column_map.remember()
                nothing = _("Everything in the list is already here. Nothing changed.")
                messages.success(request, kind.store(plan.new, request.user) if plan.new else nothing)
                change_notice.announce()
                return redirect(kind.next_page)
    context |= {"column_map": column_map, "columns_form": column_map.form(listing.unknown_headings)}
    context |= {"problems": plan.problems, "known": plan.known, "rows": [kind.cells(each) for each in plan.new]}
    return render(request, "imports/list.html", context)
