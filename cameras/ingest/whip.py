"""A browser or any other WHIP client, publishing into a camera's worker."""

import asyncio
import time
import uuid
from contextlib import suppress

import av
from aiortc import MediaStreamTrack, RTCSessionDescription
from aiortc.mediastreams import MediaStreamError

from cameras import phrases
from cameras.live import rtc
from cameras.runtime.worker import CameraWorker
from core.background import spawn
from vision.media.frames import Frame

_GIVE_UP_AFTER_S = 30


class Publication:
    """One WebRTC connection from a device, which hands each frame to the camera's worker."""

    def __init__(self, worker: CameraWorker, ice: rtc.Ice) -> None:
        self.id = uuid.uuid4()
        self._worker = worker
        self._peer = rtc.connection(ice)
        self._peer.on("track", lambda track: spawn(self._drain(track)))
        self._peer.on("connectionstatechange", self._explain_failure)
        self._frame_at_s = time.monotonic()

    async def answer(self, offer: RTCSessionDescription) -> str:
        answer = await rtc.answer(self._peer, offer)
        spawn(self._close_when_silent())
        return answer

    def stop(self) -> None:
        spawn(self._peer.close())

    def _explain_failure(self) -> None:
        """FFmpeg built with GnuTLS makes its certificate on the curve P-224, which OpenSSL 4 no longer speaks."""
        transports = (receiver.transport for receiver in self._peer.getReceivers())
        if any(dtls.state == "failed" and dtls.transport.state == "completed" for dtls in transports):
            self._worker.source_error = phrases.encryption_failed()

    async def _drain(self, track: MediaStreamTrack) -> None:
        """Sound is read too, and thrown away: aiortc's queues grow without limit otherwise."""
        with suppress(MediaStreamError):
            while True:
                picture = await track.recv()
                if isinstance(picture, av.VideoFrame) and picture.width:
                    self._frame_at_s = time.monotonic()
                    self._worker.offer(Frame(0, picture))

    async def _close_when_silent(self) -> None:
        while self._peer.connectionState != "closed" and time.monotonic() - self._frame_at_s < _GIVE_UP_AFTER_S:
            await asyncio.sleep(1)
        await self._peer.close()
