"""Reaching an IP camera, and signing in to it."""

import errno
import threading
from contextlib import closing, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cameras.ingest import address, digest, ip
from cameras.ingest.address import Address
from cameras.models import Camera
from tests.support.digest_camera import PASSWORD, USER, digest_challenge, guarding
from tests.support.people import scene
from tests.support.rtsp import gstreamer_camera
from vision.errors import VideoError
from vision.media import pictures

MD5, SHA_256 = digest_challenge("MD5"), digest_challenge("SHA-256")


@pytest.fixture(scope="module")
def stream_port():
    with gstreamer_camera("none", "") as port:
        yield port


def _address(camera, **changes):
    return replace(Address("rtsp", "127.0.0.1", camera.port, "/live", USER, PASSWORD), **changes)


@pytest.mark.parametrize(
    "challenges",
    [[SHA_256], [MD5, SHA_256], [digest_challenge("SHA-256", qop=False), 'Basic realm="Camera"']],
    ids=["only", "last", "without-qop"],
)
def test_a_camera_that_asks_for_sha_256_is_read(stream_port, challenges):
    with guarding(stream_port, challenges) as camera, closing(ip.frames(_address(camera))) as stream:
        assert [frame.source.width for frame in islice(stream, 3)] == [320] * 3
    assert not [request for request in camera.requests if "Basic" in request]


def test_an_mjpeg_camera_that_asks_for_sha_256_is_read():
    class Stream(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                for jpeg in (pictures.to_jpeg(scene(i)) for i in range(30)):
                    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                    self.wfile.write(head + jpeg + b"\r\n")

    with ThreadingHTTPServer(("127.0.0.1", 0), Stream) as stream, guarding(stream.server_port, [SHA_256]) as camera:
        threading.Thread(target=stream.serve_forever, args=(0.02,), daemon=True).start()
        assert ip.first_frame(_address(camera, protocol="http", path="/video?size=small")).source.width == 160
        stream.shutdown()


@pytest.mark.parametrize("challenge", [MD5, SHA_256])
def test_a_wrong_password_is_called_wrong_and_is_sent_only_once(stream_port, challenge):
    with guarding(stream_port, [challenge]) as camera, pytest.raises(ip.LoginError, match=r"^Password:"):
        ip.first_frame(_address(camera, password="wrong"))
    assert sum("Authorization" in request for request in camera.requests) == 1


@pytest.mark.parametrize("challenge", [digest_challenge("SM3"), "Negotiate"])
def test_a_kind_of_login_that_is_lacking_does_not_blame_the_password(stream_port, challenge):
    with guarding(stream_port, [challenge]) as camera, pytest.raises(ip.LoginError, match=r"^Login: .* kind of login"):
        ip.first_frame(_address(camera))


def test_the_digest_matches_the_example_in_rfc_7616():
    fields = 'realm="http-auth@example.org", qop="auth, auth-int", nonce="7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v"'
    challenge = digest.best(digest.challenges([f"Digest {fields}, algorithm=MD5, Digest {fields}, algorithm=SHA-256"]))
    nonce = "f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ"
    header = digest.authorization(challenge, "Mufasa", "Circle of Life", "GET", "/dir/index.html", 1, nonce)
    assert 'response="753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1"' in header


@settings(derandomize=True, max_examples=100)
@given(st.text('ab ,="\\', max_size=20))
def test_any_realm_is_read_back_from_among_other_challenges(realm):
    quoted = realm.replace("\\", "\\\\").replace('"', '\\"')
    found = digest.challenges([f'Basic realm="x", Digest realm="{quoted}", algorithm=SHA-256'])
    assert [(each.scheme, each.fields["realm"]) for each in found] == [("basic", "x"), ("digest", realm)]


@pytest.mark.parametrize(("macos", "cause"), [("15.1", "Local Network"), ("", "nothing answers")])
def test_a_denial_by_macos_is_not_blamed_on_the_camera(monkeypatch, macos, cause):
    def denied(*_):
        raise OSError(errno.EHOSTUNREACH, "No route to host")

    monkeypatch.setattr("socket.create_connection", denied)
    monkeypatch.setattr("platform.mac_ver", lambda: (macos, ("", "", ""), ""))
    with pytest.raises(VideoError, match=cause):
        ip.first_frame(Address("rtsp", "127.0.0.1", None, "/"))


@pytest.mark.parametrize(("make", "typed", "port"), [("Foscam", "", 88), ("Foscam", "554", 554), ("Eufy", "", None)])
def test_foscam_gets_its_usual_port_unless_one_is_given(home, client_of, make, typed, port):
    fields = {"room": home.room.pk, "name": "a", "protocol": "rtsp", "host": "127.0.0.1", "port": typed}
    client_of(home.admin).post("/cameras/add/ip/", fields | {"make": address.PRESETS[make]})
    assert Camera.objects.get(kind="ip").port == port
