"""Turns the pipeline's alerts into incidents. Everything here may be repeated after a failure."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction

from alerts import lifecycle
from alerts.models import Incident
from alerts.models.incident import DETECTED, Kind, State
from cameras import orders
from cameras.models import Camera, Sighting
from residents.models import Site
from vision import annotate, pictures
from vision.persistence import Alert
from vision.privacy import Mode, Privacy
from vision.types import Image, Person

_SAME_FALL_WITHIN = timedelta(seconds=20)


@dataclass(frozen=True)
class Seen:
    camera_id: uuid.UUID
    alert: Alert
    down_at: datetime
    image: Image
    people: Sequence[Person]
    model_version: str
    others_down: Collection[uuid.UUID]
    """The alerts of the other people whom this camera is following on the floor."""


def _same_event(seen: Seen, camera: Camera, now: datetime) -> Incident | None:
    """An incident joins only one that still has someone coming, so joining never leaves anyone unhelped."""
    waiting = camera.room.incidents.unclosed().filter(kind__in=DETECTED, attended_at=None, up_at=None)
    for incident in waiting.select_for_update().order_by("alerted_at"):
        own = set(incident.sightings.filter(camera=camera).values_list("pk", flat=True))
        from_another_camera = not own and now - incident.alerted_at <= _SAME_FALL_WITHIN
        # After a restart or a snooze, the same person is found again; and a stand-in file replays its fall.
        is_repeat = Kind(seen.alert.kind) is Kind.FOUND_ON_FLOOR or camera.kind == Camera.Kind.FILE
        if from_another_camera or (is_repeat and own and not own & set(seen.others_down)):
            return incident
    return None


def _snapshot(seen: Seen, privacy: Privacy) -> bytes:
    image = privacy.render(seen.image, seen.people)
    return pictures.to_jpeg(annotate.outlined(image, seen.alert.box) if privacy.mode is Mode.FULL else image)


@transaction.atomic
def report(seen: Seen, now: datetime) -> None:
    camera = Camera.objects.with_context().filter(pk=seen.camera_id).first()
    if camera is None or Sighting.objects.filter(pk=seen.alert.id).exists():
        return
    current = orders.for_camera(camera, Site.get(), now)
    if not current.permits.monitoring:
        return
    known = None if current.trial else _same_event(seen, camera, now)
    logged_only = {"calling": False, "state": State.CLOSED, "closed_at": now} if current.trial else {}
    incident = known or lifecycle.raise_incident(
        Kind.TRIAL if current.trial else Kind(seen.alert.kind),
        camera.room,
        now,
        snapshot=_snapshot(seen, current.privacy),
        view_mode=current.privacy.mode.value,
        down_at=seen.down_at,
        **logged_only,
    )
    incident.sightings.create(pk=seen.alert.id, camera=camera, model_version=seen.model_version, at=now)


def report_recovery(alert_id: uuid.UUID, up_at: datetime) -> None:
    if sighting := Sighting.objects.filter(pk=alert_id).first():
        lifecycle.mark_up(sighting.incident_id, up_at)


def dismissed(alert_ids: Collection[uuid.UUID]) -> set[uuid.UUID]:
    closed = Sighting.objects.filter(pk__in=alert_ids, incident__closed_at__isnull=False)
    return set(closed.values_list("pk", flat=True))
