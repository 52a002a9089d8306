"""What other systems in the building can do: raise an alert, and snooze a room."""

import uuid
from datetime import datetime
from typing import Annotated, Literal

from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError

from alerts import presses
from alerts.models import Incident
from core import secrets
from fallwatch.portal.api.incidents import IncidentOut
from fallwatch.portal.api.tokens import ApiRequest, Scoped
from residents import audit, snoozes
from residents.models import ApiToken, Resident, Room

router = Router(tags=["devices"])
_snoozer = Scoped(ApiToken.Scope.SNOOZE_ROOMS)
Id = Annotated[int, Field(ge=1, lt=2**63)]


class PressIn(Schema, extra="forbid"):
    source: presses.Source
    room_id: Id | None = None
    resident_id: uuid.UUID | None = None
    key: str = Field("", max_length=200)


class SnoozeIn(Schema, extra="forbid"):
    minutes: Literal[15, 30, 60]


class SnoozeOut(Schema):
    room_id: int = Field(alias="pk")
    snoozed_until: datetime | None


def _room(request: ApiRequest, pk: int) -> Room:
    return get_object_or_404(Room.objects.visible_to(request.auth), pk=pk)


@router.post("/alerts", response={200: IncidentOut, 201: IncidentOut}, auth=Scoped(ApiToken.Scope.RAISE_ALERTS))
def raise_alert(request: ApiRequest, data: PressIn) -> Status[Incident]:
    """201 for a new alert, and 200 for one that was there already."""
    if not (data.room_id or data.resident_id):
        raise HttpError(422, _("Give a room_id, a resident_id, or both."))
    visible = Resident.objects.visible_to(request.auth)
    resident = get_object_or_404(visible, pk=data.resident_id) if data.resident_id else None
    room = _room(request, data.room_id) if data.room_id else resident.room if resident else None
    # Devices count their own presses, so two of them may well send the same key.
    key = data.key and secrets.digest(f"{request.auth.pk} {data.source} {data.room_id} {data.resident_id} {data.key}")
    incident, is_new = presses.take(data.source, room, resident, key, timezone.now())
    audit.record_once(request.auth, gettext_noop("Raised an alert from a device"), incident.resident_id, incident.pk)
    return Status(201 if is_new else 200, incident)


@router.put("/rooms/{int:pk}/snooze", response=SnoozeOut, auth=_snoozer)
def snooze(request: ApiRequest, pk: int, data: SnoozeIn) -> Room:
    snoozes.snooze(_room(request, pk), data.minutes, request.auth, timezone.now())
    return _room(request, pk)


@router.delete("/rooms/{int:pk}/snooze", response=SnoozeOut, auth=_snoozer)
def end_snooze(request: ApiRequest, pk: int) -> Room:
    snoozes.resume(_room(request, pk), request.auth)
    return _room(request, pk)
