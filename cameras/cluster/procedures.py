"""What pages need from the node that has a camera's frames. Each caller has already checked who is asking."""

import uuid
from contextlib import suppress

from aiortc import RTCSessionDescription
from django.core import serializers
from django.utils import timezone

from cameras.cluster.rpc import ANY_NODE, procedure
from cameras.ingest import ip
from cameras.ingest.address import Address
from cameras.live import look_in, rtc, video_feed
from cameras.models import Camera, Lease
from cameras.runtime import config
from cameras.runtime.node import NotRunningError, get_node
from cameras.runtime.room_memory import Learnt
from cameras.setup import room_picture
from residents.accounts.access import signed_in_user
from residents.models import Site, User
from vision.media import pictures


def _camera(camera_id: str) -> Camera:
    if camera := Camera.objects.with_context().filter(pk=camera_id).first():
        return camera
    raise NotRunningError


@procedure
def _tick(_: str) -> bytes:
    node = get_node()
    node.call(node.tick())
    return b""


def refresh(camera_id: uuid.UUID | None = None) -> None:
    """Has a node apply a change at once, so that the next page shows it. The next tick would pick it up anyway."""
    with suppress(NotRunningError):
        _tick(str(camera_id) if Lease.objects.filter(camera=camera_id).exists() else ANY_NODE)


@procedure
def publish(camera_id: str, token_digest: str, offer: str) -> bytes:
    """Returns the publication's id, a space, and the answer."""
    description, ice = RTCSessionDescription(offer, "offer"), rtc.Ice.of(Site.get())
    node = get_node()
    publication_id, answer = node.call(node.publish(uuid.UUID(camera_id), token_digest, description, ice))
    return f"{publication_id} {answer}".encode()


@procedure
def unpublish(camera_id: str, publication_id: str) -> bytes:
    node = get_node()
    node.call(node.unpublish(uuid.UUID(camera_id), uuid.UUID(publication_id)))
    return b""


@procedure
def stream(camera_id: str, offer: str, session_key: str | None) -> bytes:
    node = get_node()

    def still_allowed() -> bool:
        user = signed_in_user(session_key)
        camera = Camera.objects.with_context().filter(pk=camera_id, lease__node=node.identity.name).first()
        return user is not None and camera is not None and not look_in.refusal(camera, user, timezone.now())

    node.call(node.tick())
    worker, description = node.worker(uuid.UUID(camera_id)), RTCSessionDescription(offer, "offer")
    return node.call(video_feed.stream(worker, description, rtc.Ice.of(Site.get()), still_allowed)).encode()


@procedure
def still(camera_id: str) -> bytes:
    camera = _camera(camera_id)
    current = config.for_camera(camera, Site.get(), timezone.now())
    return pictures.to_jpeg(video_feed.picture(get_node().worker(camera.pk), current), 75)


@procedure
def picture_for_zones(camera_id: str, user_id: int) -> bytes:
    camera = _camera(camera_id)
    return room_picture.for_zones(camera, get_node().worker(camera.pk), User.objects.get(pk=user_id))


@procedure
def picture_of_room(camera_id: str, user_id: int, *, as_sent: bool) -> bytes:
    camera = _camera(camera_id)
    frame = room_picture.fresh_frame(get_node().worker(camera.pk))
    return room_picture.take(camera, frame, User.objects.get(pk=user_id), as_sent=as_sent)


@procedure
def forget_room(camera_id: str) -> bytes:
    worker = get_node().worker(uuid.UUID(camera_id))
    worker.remember(Learnt(worker.config.scene))
    return b""


@procedure
def _test(_: str, serialised: str, user_id: int) -> bytes:
    camera = next(serializers.deserialize("json", serialised)).object
    assert isinstance(camera, Camera)
    frame = ip.first_frame(Address.of(camera))
    return room_picture.take(camera, frame, User.objects.get(pk=user_id))


def test_picture(unsaved: Camera, user: User) -> bytes:
    """Takes the picture on a camera node, since it is those that must be able to reach the camera."""
    return _test(ANY_NODE, serializers.serialize("json", [unsaved]), user.pk)
