"""Administrators' pages about all the rooms at once."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from fallwatch.portal import readiness
from residents import audit
from residents.accounts.access import Request, admins_only
from residents.models import Room
from residents.occupancy import Occupancy


@admins_only
def lacking(request: Request) -> HttpResponse:
    rooms = readiness.of_rooms(timezone.now())
    audit.record_once(request.user, gettext_noop("Viewed the list of residents"))
    context = {"lacking": [each for each in rooms if each[1]], "ready": [room for room, lacks in rooms if not lacks]}
    return render(request, "portal/readiness.html", context | {"count": len(rooms)})


@admins_only
def print_door_signs(request: Request) -> HttpResponse:
    rooms = Room.objects.with_occupants().filter(cameras__isnull=False).distinct()
    sheets = [Occupancy(room, timezone.localdate()) for room in rooms]
    return render(request, "papers/door_signs.html", {"title": _("Door signs"), "sheets": sheets})
