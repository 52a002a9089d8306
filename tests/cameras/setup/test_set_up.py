import json
from urllib.parse import quote, unquote, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from cameras.ingest import address, ip
from cameras.live import look_in
from cameras.models import Camera, Commissioning
from cameras.runtime import config
from cameras.runtime.scheduler import Priority, Scheduler
from residents.models import Site
from tests.support import home as sample_home
from tests.support.alerting import NOON, after, fall
from tests.support.home import TOKEN, change
from vision.errors import VideoError


@given(st.text(min_size=1, max_size=20))
def test_any_password_survives_being_pasted_and_used(password):
    parts = address.split(f"rtsp://admin:{quote(password, safe='')}@cam.local:8554/live?x=1")
    url = urlsplit(parts.secret_url())
    assert (unquote(url.password), url.hostname, url.port, url.path, url.query) == (
        password,
        "cam.local",
        8554,
        "/live",
        "x=1",
    )


@pytest.mark.parametrize(
    ("pasted", "path"),
    [
        ("rtsp://viewer:p@ss#w/rd:%@127.0.0.1:554/live", "/live"),
        ("http://viewer@127.0.0.1/video.cgi?pwd=p%40ss%23w%2Frd%3A%25&rate=5", "/video.cgi?pwd={password}&rate=5"),
    ],
)
def test_a_pasted_url_is_split_and_its_password_never_comes_back(home, client_of, pasted, path):
    client, typed = client_of(home.admin), {"name": "Ceiling", "host": pasted, "protocol": "rtsp", "ticket": "t"}
    refused = client.post("/cameras/add/ip/", typed)
    client.post(
        "/cameras/add/ip/", refused.context["form"].data.dict() | {"room": home.room.pk, "new_password": "", "port": ""}
    )
    camera = Camera.objects.get(kind="ip")
    assert (camera.host, camera.username, camera.password, camera.path) == ("127.0.0.1", "viewer", "p@ss#w/rd:%", path)
    pages = refused.text + client.get(f"/cameras/{camera.pk}/edit/").text + client.get("/audit/").text
    assert "ss#w" not in pages
    assert "ss%23w" not in pages


@pytest.mark.parametrize("host", ["file:///etc/hostname", "/etc/hostname", "concat:a|b", "udp://127.0.0.1:9", "a b"])
def test_only_network_cameras_can_be_named(home, client_of, host):
    page = client_of(home.admin).post(
        "/cameras/add/ip/", {"room": home.room.pk, "name": "a", "protocol": "rtsp", "host": host}
    )
    assert list(page.context["form"].errors) == ["host"]


def test_a_stored_address_cannot_open_a_file_either(fall_clip):
    with pytest.raises(VideoError, match="only RTSP"):
        ip.first_frame(address.Address("file", "", None, str(fall_clip)))


def test_a_stored_password_is_not_sent_to_a_new_host_unasked(home, client_of):
    camera = Camera.objects.create(room=home.room, kind="ip", host="127.0.0.1", username="u", password="secret")
    fields = {"room": home.room.pk, "name": "a", "protocol": "rtsp", "username": "u", "host": "127.0.0.2"}
    assert "Type the password again" in client_of(home.admin).post(f"/cameras/{camera.pk}/edit/", fields).text


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b"text" * 100, "not a video")])
def test_an_upload_that_is_no_video_is_refused_with_its_cause(home, client_of, content, cause):
    for url in ("/cameras/add/file/", "/try/"):
        data = {"room": home.room.pk, "name": "a", "video": SimpleUploadedFile("a.mp4", content)}
        assert cause in client_of(home.admin).post(url, data).text


@pytest.mark.parametrize(
    "zones",
    [
        "",
        "{}",
        "[" * 1000,
        '[{"kind": "bed", "points": [[0, 0], [2, 0], [0, 1]]}]',
        '[{"kind": "bed", "points": [[0, 0], [NaN, 0], [0, 1]]}]',
        '[{"kind": "pond", "points": [[0, 0], [1, 0], [0, 1]]}]',
        json.dumps([{"kind": "ignore", "points": [[0, 0], [1, 0], [1, 1], [0, 1]]}]),
    ],
    ids=range(7),
)
def test_bad_zones_are_refused_and_the_old_ones_stay(home, client_of, zones):
    home.camera.zones.create(kind="mask", points=[[0, 0], [1, 0], [0, 1]])
    assert client_of(home.admin).post(f"/cameras/{home.camera.pk}/zones/", {"zones": zones}).context["form"].errors
    assert home.camera.zones.count() == 1


_VIDEO = "v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\nm={} 9 UDP/TLS/RTP/SAVPF 96\r\na=rtpmap:96 {}/90000\r\n"


@pytest.mark.parametrize(
    ("offer", "cause"),
    [
        ("", "not valid SDP"),
        ("m=nonsense", "not valid SDP"),
        (_VIDEO.format("audio", "opus"), "one video track"),
        (_VIDEO.format("video", "AV1"), "codec"),
        ("v" * 70_000, "64 kB"),
    ],
    ids=range(5),
)
def test_a_bad_offer_is_told_why(home, client, offer, cause):
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/sdp"}
    response = client.generic("POST", f"/device/{home.camera.pk}/whip", offer, "application/sdp", headers=headers)
    assert (response.status_code, cause in response.text) == (400, True)


def test_a_token_opens_only_its_own_camera_and_a_new_one_ends_it(home, client, client_of):
    other = Camera.objects.create(room=home.other_room, kind="browser")

    def status(camera, token):
        return client.post(f"/device/{camera.pk}/state", headers={"Authorization": f"Bearer {token}"}).status_code

    assert (status(home.camera, TOKEN), status(other, TOKEN), status(other, "")) == (200, 401, 401)
    fresh = client_of(home.admin).post(f"/cameras/{home.camera.pk}/pairing/new/", follow=True).context["token"]
    assert (status(home.camera, TOKEN), status(home.camera, fresh)) == (401, 200)


def test_a_low_battery_shows_on_the_board(home, client, client_of):
    client.post(f"/device/{home.camera.pk}/state", {"battery": "12"}, headers={"Authorization": f"Bearer {TOKEN}"})
    assert "Battery 12%" in client_of(home.carer).get("/").text


def test_the_room_test_records_what_was_noticed_and_pages_nobody_only_while_it_runs(home, client_of):
    client, url = client_of(home.admin), f"/cameras/{home.camera.pk}/test/"
    client.post(url, {"start": ""})
    now = timezone.now()
    assert [config.for_camera(home.camera, Site.get(), after(m, now)).trial for m in (1, 6)] == [True, False]
    change(home.camera, someone_up_at=after(0.5, now))
    assert "The camera noticed" in client.get(url).text
    client.post(url, {"step": 0})
    change(home.camera, someone_up_at=None)
    for step in (0, 1, 2, 3):
        page = client.post(url, {"step": step}, follow=True)
    assert Commissioning.objects.get().results == [True, False, False, False]
    assert "NOT noticed" in page.text
    assert not config.for_camera(home.camera, Site.get(), timezone.now()).trial


def test_a_suspected_fall_is_looked_at_first_and_a_failed_job_stops_nothing(detector):
    scheduler, order = Scheduler(lambda: detector), []
    failing = scheduler.submit(lambda: 1 / 0, Priority.SUSPECTED_FALL)
    jobs = [scheduler.submit(lambda p=p: order.append(p), p) for p in reversed(Priority)]
    scheduler.start(threads=1)
    assert [job.result(10) for job in jobs] == [None] * len(Priority)
    assert (order, type(failing.exception())) == (list(Priority), ZeroDivisionError)


@pytest.mark.parametrize(
    "typed",
    [
        {"host": "127.0.0.1", "path": "rtsp://u:p@ssw0rd@127.0.0.1/s"},
        {"host": "rtsp://127.0.0.1:554/s?user=u&pwd=p@ssw0rd"},
    ],
)
def test_a_password_pasted_in_an_odd_place_is_still_kept_as_a_password(home, client_of, typed):
    client_of(home.admin).post("/cameras/add/ip/", {"room": home.room.pk, "name": "a", "protocol": "rtsp"} | typed)
    camera = Camera.objects.get(kind="ip")
    assert (camera.host, camera.password, "ssw0rd" in camera.path) == ("127.0.0.1", "p@ssw0rd", False)


def test_a_relative_cannot_look_in_once_someone_else_has_moved_in(home):
    change(home.resident, consent_family_pictures=True)
    fall(home.room)
    assert look_in.refusal(Camera.objects.get(), home.relative, NOON) == ""
    sample_home.resident("Sample Cedar", home.room)
    assert look_in.refusal(Camera.objects.get(), home.relative, NOON)


def test_talking_to_a_device_that_is_not_there_says_so(home, client_of):
    assert "not connected" in client_of(home.carer).post(f"/cameras/{home.camera.pk}/talk", {"text": "Hello"}).text
