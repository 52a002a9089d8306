"""Real streams into a real server."""

import asyncio
import re
import threading
import time
from dataclasses import replace
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import psutil
import pytest
import requests
from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from aiortc.contrib.media import MediaPlayer
from django.utils import timezone

from cameras.ingest import ip
from cameras.ingest.address import Address
from tests.support import footage
from tests.support.home import TOKEN
from tests.support.needs import free_port, wait_for
from tests.support.people import scene
from tests.support.rtsp import PASSWORD, USER, gstreamer_camera
from vision.errors import VideoError
from vision.media import pictures
from vision.media.video import VideoFile


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    return footage.write(tmp_path_factory.mktemp("clips") / "walk.mp4", footage.as_filmed(footage.rendered("walking")))


def _status(server, camera_id):
    return server.do("rows", "cameras.Camera", "status", pk=camera_id)[0]["status"]


def test_a_fall_over_rtsp_alerts_in_h264_and_h265_while_a_dead_camera_hangs(server, rtsp, http, tmp_path, fall_images):
    http.open.clear()
    hanging = {"kind": "ip", "protocol": "http", "host": "127.0.0.1", "port": int(http.url.rpartition(":")[2])}
    server.do("create", "cameras.Camera", room_id=server.ids.lounge, **hanging)
    for codec, room_id in (("libx264", server.ids.room), ("libx265", server.ids.other_room)):
        rtsp.publish(codec, footage.write(tmp_path / f"{codec}.mp4", footage.as_filmed(fall_images, 3, 10), codec))
        server.do("create", "cameras.Camera", room_id=room_id, **rtsp.camera_fields(codec))
    rooms = {server.ids.room, server.ids.other_room}
    wait_for(lambda: {row["room"] for row in server.do("rows", "alerts.Incident", "room", kind="fall")} == rooms, 60)


def test_killing_freezing_and_restarting_the_rtsp_server_show_within_15_s_and_recover(server, rtsp, walk):
    rtsp.publish("walk", walk)
    camera = server.do("create", "cameras.Camera", room_id=server.ids.lounge, **rtsp.camera_fields("walk"))
    board = server.session("carer")
    wait_for(lambda: _status(server, camera) == "watching")
    for fail, mend in ((rtsp.kill, rtsp.start), (rtsp.freeze, rtsp.thaw)):
        fail()
        wait_for(lambda: "No picture is arriving" in board.get(server.url).text, 15, every_s=0.5)
        mend()
        wait_for(lambda: _status(server, camera) == "watching", 15)


def test_an_awkward_password_works_and_is_in_no_page_log_or_file(server):
    password, admin, shown = "p@ss#w/rd:%", server.session("admin"), []
    for method in ("basic", "digest"):
        with gstreamer_camera(method, password) as port:
            typed = {"room": server.ids.lounge, "name": method, "protocol": "rtsp"}
            typed["host"] = f"rtsp://{USER}:{password}@127.0.0.1:{port}/live"
            tested = admin.post(f"{server.url}/cameras/add/ip/", typed | {"test": ""}).text
            assert "data:image/jpeg" in tested
            page = admin.post(f"{server.url}/cameras/add/ip/", typed).url
            server.do("update", "cameras.Camera", {}, chosen_turns=0)  # Colour bars show no way up.
            wait_for(lambda page=page: "<strong>Watching." in admin.get(page).text, every_s=0.5)
        wait_for(lambda page=page: "refuses port" in admin.get(page).text, every_s=0.5)
        shown += [tested, admin.get(page).text, admin.get(f"{page}edit/").text]
    assert "refuses port" in server.log
    stored = b"".join(path.read_bytes() for path in server.home.glob("*.sqlite3*")).decode("latin-1")
    assert not [text for text in (server.log, stored, *shown) if "ss#w" in text or "ss%23w" in text]


def test_the_test_button_names_what_is_wrong(rtsp, walk, tmp_path):
    rtsp.publish("walk", walk)
    rtsp.publish("old", footage.write(tmp_path / "old.mp4", [scene(i) for i in range(30)], "mpeg4"))
    good = Address("rtsp", "127.0.0.1", rtsp.port, "/walk", USER, PASSWORD)
    for address in (good, replace(good, protocol="rtsps", port=rtsp.tls_port)):
        assert ip.first_frame(address).source.width == 320
    faults = {
        "Address": {"port": free_port()},
        "Password": {"password": "wrong"},
        "Path": {"path": "/x"},
        "Video": {"path": "/old"},
    }
    for cause, fault in faults.items():
        with pytest.raises(VideoError, match=f"^{cause}:") as raised:
            ip.first_frame(replace(good, **fault))
        assert raised.value.__context__ is None or "rtsp://" not in str(raised.value.__context__)


def test_http_mjpeg_is_read_and_a_playlist_is_not_followed(fall_clip):
    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            if self.path == "/list.m3u8":
                self.wfile.write(
                    f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nfile://{fall_clip}\n#EXT-X-ENDLIST\n".encode()
                )
                return
            for jpeg in (pictures.to_jpeg(scene(i)) for i in range(30)):
                self.wfile.write(
                    b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
                )

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as camera:
        threading.Thread(target=camera.serve_forever, daemon=True).start()
        address = Address("http", "127.0.0.1", camera.server_port, "/video")
        assert ip.first_frame(address).source.width == 160
        with pytest.raises(VideoError, match="not an MJPEG stream"):
            ip.first_frame(replace(address, path="/list.m3u8"))
        camera.shutdown()


def test_another_whip_client_can_publish_within_the_port_range_and_a_fall_outlasts_the_stream(
    server, tmp_path, fall_images, monkeypatch
):
    monkeypatch.setattr("aioice.ice.get_host_addresses", lambda **_: ["127.0.0.1"])
    server.do("update", "residents.Site", {}, first_udp_port=41000, last_udp_port=41019)
    # It ends a second after the landing, as if the fall had knocked the camera over.
    clip, headers = (
        footage.write(tmp_path / "a.mp4", footage.as_filmed(fall_images[:75], lead_s=2)),
        {"Authorization": f"Bearer {TOKEN}"},
    )

    def offer(sdp):
        return requests.post(f"{server.device_url}whip", sdp, headers=headers | {"Content-Type": "application/sdp"})

    async def publish():
        peer, player = RTCPeerConnection(RTCConfiguration([])), MediaPlayer(str(clip))
        peer.addTransceiver(player.video, "sendonly")
        await peer.setLocalDescription(await peer.createOffer())
        without_keys = "".join(line for line in peer.localDescription.sdp.splitlines(True) if "ice-pwd" not in line)
        assert offer(without_keys).status_code == 400
        answer = offer(peer.localDescription.sdp)
        await peer.setRemoteDescription(RTCSessionDescription(answer.text, "answer"))
        deadline = time.monotonic() + 40
        while player.video.readyState == "live" and time.monotonic() < deadline:
            await asyncio.sleep(0.2)
        ports = udp_ports()
        await peer.close()
        return answer, ports

    def udp_ports():
        return {connection.laddr.port for connection in psutil.Process(server.process.pid).net_connections("udp")}

    answer, ports = asyncio.run(publish())
    assert answer.status_code == 201
    assert ports
    assert ports <= set(range(41000, 41020))
    wait_for(lambda: server.do("rows", "alerts.Incident", "pk", kind="fall"))
    assert requests.delete(server.url + answer.headers["Location"], headers=headers).ok
    wait_for(lambda: not udp_ports())


def test_someone_who_fell_during_a_trial_or_a_snooze_alerts_when_it_ends(server, tmp_path, fall_images):
    lying = footage.write(tmp_path / "lying.mp4", fall_images[-1:] * 600)
    server.do("update", "residents.Site", {}, found_hold_s=2)
    server.do("update", "residents.Room", {"pk": server.ids.lounge}, snoozed_until=timezone.now() + timedelta(hours=1))
    for room_id, trial in ((server.ids.room, True), (server.ids.lounge, False)):
        server.do("create", "cameras.Camera", room_id=room_id, kind="file", video_path=str(lying), trial=trial)
    wait_for(lambda: server.do("rows", "alerts.Incident", "kind"))
    time.sleep(3)
    assert server.do("rows", "alerts.Incident", "kind") == [{"kind": "trial"}]
    server.do("update", "cameras.Camera", {}, trial=False)
    server.do("update", "residents.Room", {}, snoozed_until=timezone.now())
    wait_for(lambda: len(server.do("rows", "alerts.Incident", "pk", kind="found_on_floor", calling=True)) == 2)


def test_a_large_upload_stands_in_as_a_camera_and_goes_when_the_camera_does(server, walk):
    admin, url = server.session("admin"), f"{server.url}/cameras/add/file/"
    action = re.search(r'action="(\?upload=[^"]+)"', admin.get(url).text)[1]
    padded = walk.read_bytes() + (9_000_000).to_bytes(4) + b"free" + bytes(9_000_000 - 8)
    page = admin.post(url + action, {"room": server.ids.lounge, "name": "Clip"}, files={"video": ("../a.mp4", padded)})
    wait_for(lambda: "A video file, not live" in admin.get(server.url).text, every_s=0.5)
    assert len(list(server.home.glob("media/stand-ins/*"))) == 1
    admin.post(f"{page.url}remove/")
    assert not list(server.home.glob("media/stand-ins/*"))


def test_a_call_for_help_gets_a_clip_in_the_consented_view_and_none_without_consent(server, walk):
    server.do("update", "residents.Resident", {"pk": server.ids.resident}, view_mode="figure")
    server.do("update", "residents.Resident", {"pk": server.ids.other_resident}, consent_clips=False)
    for room_id in (server.ids.other_room, server.ids.room):
        server.do("create", "cameras.Camera", room_id=room_id, kind="file", video_path=str(walk))
        server.do("raise_incident", "help", room_id)
    (incident,) = wait_for(lambda: server.do("rows", "alerts.Incident", "pk", "room", "clip", clip__gt=""))
    assert incident["room"] == server.ids.room
    assert all(np.median(frame.image) > 220 for frame in VideoFile(server.home / "media" / incident["clip"]))
    url, carer = f"{server.url}/incidents/{incident['pk']}/clip.mp4", server.session("carer")
    assert carer.get(url, headers={"Range": "bytes=4-7"}).content == b"ftyp"
