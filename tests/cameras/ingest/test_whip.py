"""Real WHIP clients, publishing over loopback."""

import asyncio
import re
import sys
from contextlib import suppress
from pathlib import Path

import av
import pytest
from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from aiortc.contrib.media import MediaPlayer
from aiortc.rtcrtpsender import RTCRtpSender

from cameras.ingest.whip import Publication
from cameras.live import rtc
from tests.support import ffmpeg_whip
from tests.support.people import scene


class Slot:
    """What a publication uses of a watcher."""

    picture, source_error = None, ""

    def offer(self, picture):
        self.picture = picture

    async def outcome(self):
        async with asyncio.timeout(30):
            while not (self.picture or self.source_error):
                await asyncio.sleep(0.05)


@pytest.fixture(autouse=True)
def loopback_only(settings, monkeypatch):
    settings.WEBRTC_ADDRESSES = ["127.0.0.1"]
    monkeypatch.setattr("aioice.ice.get_host_addresses", lambda **_: ["127.0.0.1"])


def _clip(path, profile):
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", 15, {"profile": profile, "tune": "zerolatency", "g": "5"})
        stream.height, stream.width = scene(0).shape[:2]
        for number in range(90):
            output.mux(stream.encode(av.VideoFrame.from_ndarray(scene(number), "rgb24")))
    return str(path)


async def _publish(clip, profile_level_id):
    """aiortc sends the clip as it is, and its offer is made to name the clip's profile."""
    slot, peer = Slot(), RTCPeerConnection(RTCConfiguration([]))
    publication, player = Publication(slot, rtc.Ice()), MediaPlayer(clip, decode=False)
    baseline = next(codec for codec in RTCRtpSender.getCapabilities("video").codecs if codec.name == "H264")
    peer.addTransceiver(player.video, "sendonly").setCodecPreferences([baseline])
    try:
        await peer.setLocalDescription(await peer.createOffer())
        offer = peer.localDescription.sdp.replace("42001f", profile_level_id)
        answer = await publication.answer(rtc.checked(offer.encode(), ("sendonly",)))
        await peer.setRemoteDescription(RTCSessionDescription(re.sub("-id=......", "-id=42001f", answer), "answer"))
        await slot.outcome()
        return answer, slot.picture
    finally:
        player.video.stop()
        publication.stop()
        await peer.close()


@pytest.mark.parametrize(("profile", "offered"), [("main", "4d401f"), ("high", "640028"), ("high", "640c1f")])
def test_h264_main_and_high_are_accepted_and_decoded(tmp_path, profile, offered):
    answer, picture = asyncio.run(_publish(_clip(tmp_path / "a.ts", profile), offered))
    assert f"profile-level-id={offered[:2]}" in answer
    assert picture.source.width == scene(0).shape[1]


def test_an_offer_whose_video_would_be_rejected_is_refused_with_the_reason(tmp_path):
    with pytest.raises(rtc.OfferError, match="Baseline, Main or High"):
        asyncio.run(_publish(_clip(tmp_path / "a.ts", "high"), "6e001f"))


def test_ffmpeg_is_either_seen_or_its_failed_handshake_is_explained():
    """Which of the two depends on the TLS library in PyAV's wheel."""
    slot = Slot()

    async def run():
        publication = Publication(slot, rtc.Ice())

        async def serve(reader, writer):
            length = int(re.search(rb"Content-Length: (\d+)", await reader.readuntil(b"\r\n\r\n"))[1])
            answer = await publication.answer(rtc.checked(await reader.readexactly(length), ("sendonly",)))
            writer.write(f"HTTP/1.1 201 Created\r\nContent-Length: {len(answer)}\r\n\r\n{answer}".encode())
            writer.close()

        async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
            url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/whip"
            ffmpeg = await asyncio.create_subprocess_exec(sys.executable, Path(ffmpeg_whip.__file__), url, "high")
            try:
                await slot.outcome()
            finally:
                with suppress(ProcessLookupError):
                    ffmpeg.kill()
                publication.stop()
                await ffmpeg.wait()

    asyncio.run(run())
    assert slot.picture or "built with OpenSSL" in str(slot.source_error)
