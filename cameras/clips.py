"""Gives each incident in a room a clip, cut from a camera's history once the time after the alert has passed."""

import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction

from alerts import media
from alerts.models import Incident
from alerts.models.incident import CHECKS, DETECTED, LOGGED_ONLY, Kind
from cameras import history
from cameras.models.camera import Status
from residents import live
from vision.privacy import Mode

_LATE_BY_AT_MOST = timedelta(seconds=20)


class Cut(NamedTuple):
    incident_id: uuid.UUID
    camera_id: uuid.UUID
    starts_at: datetime


def due(now: datetime) -> list[Cut]:
    ended = now - timedelta(seconds=history.AFTER_S)
    kinds = [*DETECTED, *CHECKS, Kind.HELP, *LOGGED_ONLY]
    cuts = []
    for incident in Incident.objects.filter(
        kind__in=kinds, clip="", alerted_at__range=(ended - _LATE_BY_AT_MOST, ended)
    ):
        sighting = incident.sightings.order_by("at").first()
        any_camera = incident.room.cameras.filter(status=Status.WATCHING).first() if incident.room else None
        if camera := sighting.camera if sighting else any_camera:
            moment = incident.down_at if sighting else incident.alerted_at
            cuts.append(Cut(incident.pk, camera.pk, moment - timedelta(seconds=history.BEFORE_S)))
    return cuts


def store(incident_id: uuid.UUID, stills: Sequence[history.Still], mode: Mode) -> None:
    video = history.encode(stills)
    with transaction.atomic():
        incident = Incident.objects.select_for_update().filter(pk=incident_id, clip="").first()
        if incident and media.attach(incident.clip, f"{incident_id}.mp4", video):
            # The more revealing of the two decides who may see them.
            modes = [mode, Mode(incident.view_mode)] if incident.snapshot else [mode]
            incident.view_mode = min(modes, key=list(Mode).index).value
            incident.save(update_fields=["clip", "view_mode"])
            live.announce()
