"""A still for setting a camera up. It shows the room, and no more of its residents than they allowed."""

import time

import numpy as np
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from cameras.models import Camera
from cameras.models.camera import Status
from cameras.runtime import config
from cameras.runtime.node import get_node
from cameras.runtime.scheduler import BackgroundDetector
from cameras.runtime.worker import CameraWorker
from cameras.setup import masks
from residents import audit
from residents.models import Resident, Site, User
from residents.occupancy import Occupancy
from vision.errors import VisionError
from vision.media import pictures
from vision.media.frames import Frame, Framing
from vision.media.privacy import Mode, Privacy
from vision.models.interface import PersonFinder
from vision.motion import picture_quality
from vision.room.zones import Zone, ZoneKind
from vision.types import Image

_STALE_AFTER_S = 5.0
_COVERED_FROM_CONFIDENCE = 0.4
_UNKNOWN_ROOM_PX = 640
_COVER_GREY, _COVER_MARGIN = 234, 0.03


class WithheldError(VisionError):
    """No picture may be shown just now. The message says why."""


def _turned(image: Image, turns: int) -> Image:
    return np.ascontiguousarray(np.rot90(image, turns))


def _covered_every_way(image: Image, detector: PersonFinder) -> Image:
    """The detector can miss someone in a picture that is not upright, so it is tried the other three ways too."""
    covered = image.copy()
    for turns in (1, 2, 3):
        for person in detector.look(_turned(image, turns)):
            if person.confidence >= _COVERED_FROM_CONFIDENCE:
                left, top, right, bottom = person.box
                area = Zone(ZoneKind.MASK, ((left, top), (right, top), (right, bottom), (left, bottom)))
                area.turned(-turns).fill(covered, _COVER_GREY, _COVER_MARGIN)
    return covered


def take(camera: Camera, frame: Frame, by: User, *, as_sent: bool = False) -> bytes:
    """Renders the frame as a JPEG, covering up people unless they allow live view at any time, and audits that.

    It is upright and in its true shape, unless it is wanted `as_sent`, to choose those by.
    """
    site, now = Site.get(), timezone.now()
    current = config.for_camera(camera, site, now)
    if current.paused:
        raise WithheldError(
            _("The camera works, but no picture is shown while its room is snoozed or consent is missing.")
        )
    image = (Framing(camera.turns) if as_sent else current.framing).of(frame).image
    is_plain = current.permits.stills and current.privacy.for_picture(image).mode is Mode.FULL
    people = []
    if not (is_plain and current.permits.live_anytime):
        detector = BackgroundDetector(get_node().scheduler)
        people = detector.look(image)
        if as_sent or camera.status != Status.WATCHING:
            image = _covered_every_way(image, detector)
    residents = Occupancy(camera.room, site.day_of(now)).may_be_in
    audit.record_in_room(by, gettext_noop("Viewed a room’s picture for set-up"), residents, camera.as_phrase())
    privacy = Privacy(Mode.FULL if is_plain else Mode.FIGURE, current.privacy.masks, turns=current.privacy.turns)
    return pictures.to_jpeg(_turned(privacy.render_room(image, people), -camera.turns if as_sent else 0))


def of_unknown_room(frame: Frame) -> bytes:
    """For telling which room a new camera is in. People are covered up, whichever way up it hangs.

    Nobody knows whose room it is, so it shows only outlines once anyone in the home has refused pictures.
    """
    detector, image = BackgroundDetector(get_node().scheduler), frame.scaled(_UNKNOWN_ROOM_PX)
    asked = Resident.objects.current(Site.get().day_of(timezone.now())).exclude(consent_recorded_at=None)
    is_refused = asked.exclude(consent_monitoring=True, consent_stills=True, view_mode=Mode.FULL.value).exists()
    privacy = Privacy(Mode.FIGURE if is_refused else Mode.FULL)
    return pictures.to_jpeg(privacy.render_room(_covered_every_way(image, detector), detector.look(image)), 70)


def fresh_frame(worker: CameraWorker) -> Frame:
    """An old one is refused, since the camera may have moved since then."""
    frame = worker.newest
    if frame is None:
        raise WithheldError(_("The camera has sent no picture yet."))
    if time.monotonic() - frame.time_s > _STALE_AFTER_S or worker.status()[0] is Status.STUCK:
        raise WithheldError(
            _("The camera has stopped sending new pictures. Mend that first, then open this page again.")
        )
    return frame


def for_zones(camera: Camera, worker: CameraWorker, by: User) -> bytes:
    """The picture to draw zones on. Saving them then vouches for this view."""
    frame = fresh_frame(worker)
    jpeg, thumbnail = take(camera, frame, by), frame.turned(camera.zone_turns).thumbnail
    is_clear = picture_quality.judge(thumbnail) is picture_quality.PictureQuality.CLEAR
    masks.note_view_shown(camera, by, picture_quality.outline(thumbnail) if is_clear else b"")
    return jpeg
