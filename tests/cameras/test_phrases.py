import pytest
from django.utils import timezone

from cameras import phrases
from cameras.ingest import ip
from cameras.ingest.address import Address
from cameras.models import Camera, Zone
from cameras.models.camera import Status
from cameras.setup import masks
from cameras.status import status_reports
from core.phrases import to_json
from residents.models import AuditEntry
from vision.errors import VideoError


@pytest.mark.parametrize("status", Status)
def test_every_status_can_be_named_in_a_sentence(status):
    assert str(phrases.faults([["Room 1", status.value]], 0, False)).startswith(f"Room 1: {status.label.lower()}.")


def test_why_a_camera_fails_is_stored_as_a_code_and_worded_on_its_page(home, client_of):
    with pytest.raises(VideoError) as raised:
        ip.first_frame(Address("file", "", None, ""))
    report = status_reports.Report(Status.OFFLINE, phrases.reason(raised.value))
    status_reports.record([(home.camera, report)], timezone.now())
    assert Camera.objects.get(pk=home.camera.pk).status_detail == phrases.unknown_protocol()
    assert "only RTSP, RTSPS and HTTP MJPEG" in client_of(home.carer).get(home.camera.get_absolute_url()).text


def test_the_audit_log_names_every_kind_of_zone(home):
    masks.save_zones(home.camera, [Zone(kind=kind, points=[[0, 0], [0.2, 0], [0, 0.2]]) for kind in Zone.Kind], None)
    detail = AuditEntry.objects.get(action="Changed a camera’s zones").detail
    assert str(detail) == f"{home.camera}: bed, sofa, door, way out, ignore, mask"


def test_a_tried_video_shows_a_stored_phrase_as_words(home, client_of):
    video = home.carer.tried_videos.create(name="a.mp4", result={"error": to_json(phrases.video_too_long())})
    assert "longer than 10 minutes" in client_of(home.carer).get(f"/try/{video.pk}/").text
