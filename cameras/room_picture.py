"""A still for setting a camera up. It shows the room, and no more of its residents than they allowed."""

from django.utils import timezone

from cameras import orders
from cameras.models import Camera
from cameras.node import node
from cameras.scheduler import BackgroundEyes
from residents import audit
from residents.models import Site, User
from residents.occupancy import Occupancy
from vision import pictures
from vision.errors import VisionError
from vision.privacy import Mode, Privacy
from vision.types import Image


class WithheldError(VisionError):
    pass


def take(camera: Camera, image: Image, by: User) -> bytes:
    residents = Occupancy(camera.room, timezone.localdate()).residents
    current = orders.for_camera(camera, Site.get(), timezone.now())
    if current.paused:
        raise WithheldError(
            "The camera works, but no picture is shown while its room is snoozed or consent is missing."
        )
    is_plain = current.permits.stills and current.privacy.mode is Mode.FULL
    may_show_people = is_plain and current.permits.live_anytime
    people = [] if may_show_people else BackgroundEyes(node.scheduler).look(image)
    audit.record_in_room(by, "Viewed a room’s picture for set-up", residents, camera)
    privacy = Privacy(Mode.FULL if is_plain else Mode.FIGURE, current.privacy.masks)
    return pictures.to_jpeg(privacy.render_room(image, people))
