"""Live view: what someone who may look is sent."""

import asyncio
import time
from collections.abc import Callable
from fractions import Fraction

import av
import numpy as np
from aiortc import MediaStreamTrack, RTCPeerConnection, RTCSessionDescription
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from cameras.live import rtc
from cameras.runtime.config import CameraConfig
from cameras.runtime.worker import CameraWorker
from cameras.status import coverage
from core.background import in_database, spawn
from vision.media import overlay
from vision.types import Image

STALE_AFTER_S = 3.0
MAX_STREAMS = 8
_RATE = 8
_CONNECT_WITHIN_S = 15
_streams: set[RTCPeerConnection] = set()


def picture(worker: CameraWorker, config: CameraConfig) -> Image:
    """The newest picture that may be shown. If it is old, a warning is drawn into it, so that no player can drop it."""
    worker.note_viewer()
    frame, known = worker.newest, worker.snapshot
    if frame is None or worker.config.paused:
        return overlay.marked_stale(np.zeros((360, 640, 3), np.uint8), _("NO PICTURE FROM THE CAMERA"))
    image = config.for_turns(known.framing.turns).privacy.render(known.framing.of(frame).image, known.people)
    age_s = time.monotonic() - frame.time_s
    if age_s > STALE_AFTER_S:
        seconds = round(age_s)
        text = ngettext("NOT LIVE: %(seconds)d SECOND OLD", "NOT LIVE: %(seconds)d SECONDS OLD", seconds)
        return overlay.marked_stale(image, text % {"seconds": seconds})
    status = worker.status()[0]
    # A figure is only as fresh as the last look, and a frozen stream still delivers frames.
    return image if status in coverage.SHOWING else overlay.marked_stale(image, status.label.upper())


class _Track(MediaStreamTrack):
    kind = "video"

    def __init__(self, worker: CameraWorker) -> None:
        super().__init__()
        self._worker = worker
        self._started_s = time.monotonic()

    async def recv(self) -> av.VideoFrame:
        await asyncio.sleep(1 / _RATE)
        image = await asyncio.to_thread(picture, self._worker, self._worker.config)
        frame = av.VideoFrame.from_ndarray(image, "rgb24")
        frame.pts, frame.time_base = round((time.monotonic() - self._started_s) * 90_000), Fraction(1, 90_000)
        return frame


async def stream(
    worker: CameraWorker, offer: RTCSessionDescription, ice: rtc.Ice, still_allowed: Callable[[], bool]
) -> str:
    """Answers a viewer's offer, and sends pictures until they leave or `still_allowed` turns false."""
    if len(_streams) >= MAX_STREAMS:
        raise rtc.OfferError(_("Too many live views are open."))
    peer = rtc.connection(ice)
    peer.addTrack(_Track(worker))
    answer = await rtc.answer(peer, offer)
    _streams.add(peer)
    spawn(_guard(peer, still_allowed))
    return answer


async def _guard(peer: RTCPeerConnection, still_allowed: Callable[[], bool]) -> None:
    deadline_s = time.monotonic() + _CONNECT_WITHIN_S
    try:
        while (
            peer.connectionState == "connected" or time.monotonic() < deadline_s
        ) and peer.connectionState != "closed":
            if not await in_database(still_allowed):
                break
            await asyncio.sleep(1)
    finally:
        _streams.discard(peer)
        await peer.close()
