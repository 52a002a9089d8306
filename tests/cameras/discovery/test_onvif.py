import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cameras.discovery import probe, streams
from cameras.discovery.probe import Device
from tests.support import network
from tests.support.onvif_cameras import Camera, Cameras
from tests.support.rtsp import PASSWORD, USER
from vision.errors import VideoError


@pytest.fixture
def cameras():
    with network.isolated(), closing(Cameras()) as stand_ins:
        yield stand_ins


def _stream(camera, password=PASSWORD):
    return streams.small_stream(probe.device_in(camera.match(), camera.host), USER, password)


def test_a_search_ends_on_time_and_believes_only_where_each_reply_came_from(cameras, monkeypatch):
    monkeypatch.setattr(probe, "_ROUND_S", 0.4)
    honest = cameras.add(name="Room 1")
    liar, cameras.babbles, started_s = cameras.add(claims=honest.host), True, time.monotonic()
    assert probe.search() == [
        Device(honest.host, f"http://{honest.host}:8080/onvif/device_service", "Room 1", "Sample"),
        Device(liar.host, f"http://{liar.host}:8080/onvif/device_service", "IPC", "Sample"),
    ]
    assert time.monotonic() - started_s < 10
    assert not honest.requests


@pytest.mark.parametrize("wants_digest", [False, True])
def test_the_small_stream_is_chosen_and_the_password_never_crosses_the_network(cameras, wants_digest):
    camera = cameras.add(wants_digest=wants_digest)
    found = _stream(camera)
    assert (found.host, found.port, found.path, found.password) == (camera.host, 554, "/sub", PASSWORD)
    assert not [request for request in camera.requests if PASSWORD in request or "Basic" in request]
    with pytest.raises(VideoError, match="refused this user"):
        _stream(camera, "wrong")


def test_a_camera_cannot_point_at_another_host(cameras):
    other = cameras.add()
    liar = cameras.add(claims=other.host)
    redirecting = cameras.add(misbehave=lambda h: h.reply(307, "", {"Location": f"http://{other.host}:8080/"}))
    assert _stream(liar).host == liar.host
    with pytest.raises(VideoError):
        _stream(redirecting)
    assert not other.requests


@pytest.mark.parametrize(
    "stream", ["file:///etc/passwd", "concat:a|b", "http://10.77.1.9/", "rtsp://a/b:c@10.77.1.9/x"]
)
def test_a_camera_cannot_point_at_a_file_or_another_kind_of_stream(cameras, stream):
    camera = cameras.add(stream=stream)
    try:
        found = _stream(camera)
    except VideoError as error:
        found = str(error)
    assert "did not offer" in found if isinstance(found, str) else (found.protocol, found.host) == ("rtsp", camera.host)


def test_a_reply_is_bounded_in_size_and_time_and_reads_no_file(cameras, monkeypatch, tmp_path):
    def endless(status, piece, pause_s):
        def send(handler):
            handler.wfile.write(
                f'HTTP/1.0 {status} X\r\nWWW-Authenticate: Digest realm="a", nonce="b"\r\n\r\n'.encode()
            )
            for _ in range(2000):
                handler.wfile.write(piece)
                sent.append(len(piece))
                time.sleep(pause_s)

        return send

    monkeypatch.setattr(streams, "_WITHIN_S", 1.5)
    entity = f'<!DOCTYPE a [<!ENTITY b SYSTEM "file://{tmp_path}/secret">]><a>&b;</a>'
    ways = [endless(200, b"<", 0.1), endless(200, b" " * 10**6, 0), endless(401, b" " * 10**6, 0)]
    sent, started_s = [], time.monotonic()
    streams.prepare()
    with ThreadPoolExecutor(4) as threads:
        tries = [threads.submit(_stream, cameras.add(misbehave=way)) for way in (*ways, lambda h: h.reply(200, entity))]
    assert [type(each.exception()) for each in tries] == [VideoError] * 4
    assert sum(sent) < 100_000_000
    assert time.monotonic() - started_s < 20


@given(st.binary(max_size=40), st.integers(0, 700), st.integers(0, 40))
def test_no_damage_to_a_reply_names_another_host(noise, at, length):
    reply = Camera("10.0.0.5", claims="10.0.0.6").match()
    found = probe.device_in(reply[:at] + noise + reply[at + length :], "10.0.0.5")
    assert found is None or found.url.split("/")[2].partition(":")[0].partition("?")[0] == "10.0.0.5"
