"""Raises and closes the technical alerts for rooms that are not covered."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Q

from alerts import lifecycle, technical
from alerts.models import Incident
from alerts.models.incident import Kind
from cameras import phrases
from cameras.models import Camera, Commissioning
from cameras.models.camera import FAULTS, Status
from cameras.status import coverage
from core import change_notice
from core.phrases import Phrase
from residents.models import Room, Site
from residents.occupancy import Occupancy

_TOGETHER_WITHIN = timedelta(minutes=2)
_ROOMS_NAMED = 5
_SIDEWAYS_RINGS_FOR = timedelta(minutes=20)
_SIDEWAYS_RESTS_BY_DAY, _SIDEWAYS_RESTS_AT_NIGHT = timedelta(days=1), timedelta(days=7)


def _describe(cameras: Sequence[Camera]) -> Phrase:
    named = [[camera.room.name, str(camera.status)] for camera in cameras[:_ROOMS_NAMED]]
    return phrases.faults(named, len(cameras) - len(named), any(camera.status == Status.DARK for camera in cameras))


def _only_room(cameras: Sequence[Camera]) -> Room | None:
    return cameras[0].room if len({camera.room_id for camera in cameras}) == 1 else None


def _raise_problem(failing: Sequence[Camera], now: datetime) -> None:
    recent = Incident.objects.unclosed().filter(kind=Kind.CAMERA, calling=True, alerted_at__gte=now - _TOGETHER_WITHIN)
    if incident := recent.first():
        room = _only_room([*incident.failed_cameras.all(), *failing])
        Incident.objects.filter(pk=incident.pk).update(room=room)
    else:
        since = min(camera.failing_since or now for camera in failing)
        incident = lifecycle.raise_incident(
            Kind.CAMERA, _only_room(failing), now, detail=_describe(failing), down_at=since
        )
    cameras = Camera.objects.filter(pk__in=[camera.pk for camera in failing])
    cameras.update(problem=incident)
    cameras.filter(status=Status.DARK).update(dark_reported_at=now)
    cameras.filter(status=Status.SIDEWAYS).update(sideways_reported_at=now)


def _has_told_of_sideways(incident: Incident, cameras: Sequence[Camera], now: datetime) -> bool:
    """Such a camera still detects, and night staff may have no way to mend it, so its alert rings only once."""
    has_rung = incident.acknowledged_at is not None or now - incident.alerted_at >= _SIDEWAYS_RINGS_FOR
    return has_rung and {camera.status for camera in cameras} == {Status.SIDEWAYS}


def _update_problems(now: datetime) -> None:
    """Closes alerts whose cameras work again, and keeps the others' details current for when they ring again."""
    for incident in Incident.objects.unclosed().filter(kind=Kind.CAMERA):
        cameras = list(incident.failed_cameras.select_related("room"))
        failing = [camera for camera in cameras if camera.status in FAULTS]
        if not cameras:
            lifecycle.resolve(incident.pk, phrases.working_again(), now)
        elif _has_told_of_sideways(incident, cameras, now):
            lifecycle.resolve(incident.pk, phrases.still_sideways(), now)
            incident.failed_cameras.update(problem=None, sideways_reported_at=now)
        elif failing and (detail := _describe(failing)) != incident.detail:
            Incident.objects.filter(pk=incident.pk).update(detail=detail)
            change_notice.announce()


def _excuse_known_faults(site: Site, now: datetime) -> None:
    """Holds back the grace time, so that it is whole for the camera's next fault.

    A room's tester sees the camera's faults, and turns the lights off on purpose. A picture that may be sideways is
    reported once a day, and wakes people at most once a week.
    """
    running = Commissioning.objects.running(now)
    excused = Q(pk__in=running.values("camera")) | Q(room__in=running.values("camera__room"), status=Status.DARK)
    rest = _SIDEWAYS_RESTS_AT_NIGHT if site.is_night(now) else _SIDEWAYS_RESTS_BY_DAY
    excused |= Q(status=Status.SIDEWAYS, sideways_reported_at__range=(now - rest, now))
    Camera.objects.filter(excused, problem=None).exclude(failing_since=None).update(failing_since=now)


def _was_just_reported_dark(camera: Camera, site: Site, now: datetime) -> bool:
    """A lamp that goes on and off in the night makes one alert every few hours, and not one each time."""
    if camera.status != Status.DARK or camera.dark_reported_at is None or not site.is_night(now):
        return False
    return timedelta() <= now - camera.dark_reported_at < technical.LONGEST_WAIT


def review_faults(site: Site, now: datetime) -> None:
    """Alerts for cameras that have failed for longer than the grace time. Those that fail together share an alert."""
    Camera.objects.filter(Q(failing_since=None) | Q(trial=True)).exclude(problem=None).update(problem=None)
    _excuse_known_faults(site, now)
    unreported = Camera.objects.filter(status__in=FAULTS, problem=None, trial=False).select_related("room")
    failing = [camera for camera in unreported if not _was_just_reported_dark(camera, site, now)]
    grace = timedelta(seconds=site.camera_grace_s)
    if any(now - (camera.failing_since or now) >= grace for camera in failing):
        _raise_problem([c for c in failing if now - (c.failing_since or now) >= grace / 2], now)
    _update_problems(now)


def review_consent(site: Site, now: datetime) -> None:
    """Alerts once for each resident who is unwatched because a room-mate refused. After that the tile shows it."""
    stopped = Camera.objects.with_context().filter(status=Status.NO_CONSENT).order_by("-status_since")
    unwatched = set()
    for camera in {each.room_id: each for each in stopped}.values():
        told = camera.room.incidents.filter(kind=Kind.UNWATCHED, down_at__gte=camera.status_since or now)
        for resident in coverage.left_unwatched(Occupancy(camera.room, site.day_of(now))):
            unwatched.add((camera.room_id, resident.pk))
            if not told.filter(resident=resident).exists():
                detail = phrases.room_mate_refused()
                lifecycle.raise_incident(Kind.UNWATCHED, camera.room, now, resident=resident, detail=detail)
    for incident in Incident.objects.unclosed().filter(kind=Kind.UNWATCHED):
        if (incident.room_id, incident.resident_id) not in unwatched:
            lifecycle.resolve(incident.pk, phrases.consent_changed(), now)
