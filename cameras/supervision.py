"""Stores what the watchers report, and raises one technical alert when rooms go unwatched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db import transaction

from alerts import lifecycle
from alerts.models import Incident
from alerts.models.incident import Kind
from cameras.models import Camera, Span
from cameras.models.camera import FAULTS, REPORT_LASTS, Status
from residents import live, locks
from residents.models import Site

_STEADY_FOR = timedelta(seconds=10)
_MOVES_WITHIN = timedelta(seconds=20)
_TOGETHER_WITHIN = timedelta(minutes=2)
_SAME_HABIT_WITHIN = timedelta(hours=36)
_LONGEST_NIGHT = timedelta(hours=18)
_ABOUT = timedelta(hours=2)
_DARK_ADVICE = "Leave a night light on, or use a camera with infrared. Further dark nights will only show on the board."


@dataclass(frozen=True)
class Report:
    status: Status
    detail: str = ""
    has_frames: bool = True
    outline: bytes = b""
    moved_from: bytes = b""
    """The outline that the view no longer matches, which may have been replaced meanwhile."""
    presence: Mapping[str, object] = field(default_factory=dict)


def _apply(camera: Camera, report: Report, now: datetime) -> None:
    camera.has_connected |= report.has_frames
    never_paired = report.status is Status.OFFLINE and not camera.has_connected and camera.kind == Camera.Kind.BROWSER
    status = Status.NEW if never_paired else report.status
    if status != camera.status or camera.status_since is None:
        camera.status, camera.status_since = status, now
    if status in FAULTS:
        camera.failing_since = camera.failing_since or now
    elif now - camera.status_since >= _STEADY_FOR:
        # Not sooner, so that a camera that keeps flickering back counts as one long failure.
        camera.failing_since = None
    camera.status_detail = report.detail[:400]
    if camera.zones.all():
        camera.has_moved |= bool(camera.outline) and report.moved_from == bytes(camera.outline)
        camera.outline = camera.outline or report.outline
    for name, value in report.presence.items():
        setattr(camera, name, value)


def record(reports: Sequence[tuple[Camera, Report]], now: datetime) -> None:
    """The caller holds these cameras' rows. Only what changed is written, so a still room costs no query of its own."""
    for camera, report in reports:
        before, was_stale = dict(vars(camera)), camera.status_at(now) != camera.status
        _apply(camera, report, now)
        changed = {name for name, value in before.items() if vars(camera)[name] != value}
        camera.reported_at = now
        if changed:
            camera.save(update_fields=changed)
        if was_stale or changed & {"status", "activity", "has_moved"}:
            live.announce()
    cameras = [camera for camera, _ in reports]
    Camera.objects.filter(pk__in=[camera.pk for camera in cameras]).update(reported_at=now)
    _extend_timelines(cameras, now)


def _extend_timelines(cameras: Sequence[Camera], now: datetime) -> None:
    recent = Span.objects.filter(camera__in=cameras, ended_at__gte=now - REPORT_LASTS).order_by("ended_at", "pk")
    last = {span.camera_id: span for span in recent}
    Span.objects.filter(pk__in=[span.pk for span in last.values()]).update(ended_at=now)
    Span.objects.bulk_create(
        Span(camera=camera, room_id=camera.room_id, status=camera.status, started_at=now, ended_at=now)
        for camera in cameras
        if not (span := last.get(camera.pk)) or (span.status, span.room_id) != (camera.status, camera.room_id)
    )


def mark_unreported(now: datetime) -> None:
    """Cameras that no node has taken up count as failing, so that someone is called even if every node is dead."""
    silent = Camera.objects.filter(status__in=[Status.WATCHING, Status.SNOOZED], reported_at__lt=now - _MOVES_WITHIN)
    silent.update(status=Status.STALLED, status_since=now, failing_since=now, status_detail="No camera node has it.")


def _is_dark_again(camera: Camera, site: Site, now: datetime) -> bool:
    """It went dark at night, or at about the same hour as yesterday, and daylight is not yet overdue."""
    if camera.status != Status.DARK or not (camera.failing_since and camera.dark_reported_at):
        return False
    since_last = camera.failing_since - camera.dark_reported_at
    at_the_same_hour = (since_last + _ABOUT) % timedelta(days=1) < 2 * _ABOUT
    is_habit = since_last < _SAME_HABIT_WITHIN and (at_the_same_hour or site.is_night(camera.failing_since))
    return is_habit and now - camera.failing_since < _LONGEST_NIGHT


def _remember_dark_nights(site: Site, now: datetime) -> None:
    """Keeps when each night's darkness first began."""
    for camera in Camera.objects.filter(status=Status.DARK) if site.is_night(now) else ():
        last, since = camera.dark_reported_at, camera.failing_since or now
        is_known = camera.problem_id or _is_dark_again(camera, site, now)
        if is_known and (last is None or since - last > _LONGEST_NIGHT):
            Camera.objects.filter(pk=camera.pk).update(dark_reported_at=since)


def _describe(cameras: Sequence[Camera]) -> str:
    parts = [f"{camera.room}: {camera.get_status_display().lower()}." for camera in cameras[:5]]
    if len(cameras) > 5:
        parts.append(f"And {len(cameras) - 5} more.")
    if any(camera.status == Status.DARK for camera in cameras):
        parts.append(_DARK_ADVICE)
    return " ".join(parts)[:400]


def _raise_problem(failing: Sequence[Camera], now: datetime) -> None:
    problems = Incident.objects.unclosed().filter(kind=Kind.CAMERA)
    incident = problems.filter(calling=True, alerted_at__gte=now - _TOGETHER_WITHIN).first()
    cameras = [*(incident.failed_cameras.all() if incident else []), *failing]
    room = cameras[0].room if len({camera.room_id for camera in cameras}) == 1 else None
    detail = _describe(cameras)
    if incident:
        problems.filter(pk=incident.pk).update(room=room, detail=detail)
        live.announce()
    else:
        since = min(camera.failing_since or now for camera in failing)
        incident = lifecycle.raise_incident(Kind.CAMERA, room, now, detail=detail, down_at=since)
    Camera.objects.filter(pk__in=[camera.pk for camera in failing]).update(problem=incident)


@transaction.atomic
def review(site: Site, now: datetime) -> None:
    """For the whole home. Any node may do it, and one at a time is enough."""
    if not locks.hold("camera problems", wait=False):
        return
    Camera.objects.filter(failing_since=None).exclude(problem=None).update(problem=None)
    for incident in Incident.objects.unclosed().filter(kind=Kind.CAMERA, failed_cameras=None):
        lifecycle.resolve(incident.pk, "The cameras are working again, or were removed", now)
    unreported = Camera.objects.filter(status__in=FAULTS, problem=None, trial=False).select_related("room")
    failing = [camera for camera in unreported if not _is_dark_again(camera, site, now)]
    grace = timedelta(seconds=site.camera_grace_s)
    if any(now - (camera.failing_since or now) >= grace for camera in failing):
        _raise_problem([c for c in failing if now - (c.failing_since or now) >= grace / 2], now)
    _remember_dark_nights(site, now)
