import uuid
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext

from alerts.models import Incident
from core.fields import PhraseField
from core.phrases import Phrase, phrase
from core.secrets import EncryptedField
from residents.models import Room, User
from residents.models.room import occupants_by, room_title
from vision.room import zones
from vision.room.states import State

REPORT_LASTS = timedelta(seconds=8)
_LOW_BATTERY_PERCENT = 20


class Status(models.TextChoices):
    WATCHING = "watching", _("Watching")
    TRIAL = "trial", _("Trial mode: calls nobody")
    NEW = "new", _("Not connected yet")
    OFFLINE = "offline", _("No picture is arriving")
    STUCK = "stuck", _("The picture is frozen")
    COVERED = "covered", _("The lens is covered")
    DARK = "dark", _("Too dark to judge, or covered")
    STALLED = "stalled", _("Pictures are not being checked")
    SIDEWAYS = "sideways", _("The picture may be sideways or upside down")
    SNOOZED = "snoozed", _("Snoozed")
    NO_CONSENT = "no_consent", _("Not watching: consent is missing")

    @property
    def in_sentence(self) -> str:
        """The label as it is written after a colon, as in "Camera: watching"."""
        return {
            Status.WATCHING: pgettext("after a colon", "watching"),
            Status.TRIAL: pgettext("after a colon", "trial mode: calls nobody"),
            Status.NEW: pgettext("after a colon", "not connected yet"),
            Status.OFFLINE: pgettext("after a colon", "no picture is arriving"),
            Status.STUCK: pgettext("after a colon", "the picture is frozen"),
            Status.COVERED: pgettext("after a colon", "the lens is covered"),
            Status.DARK: pgettext("after a colon", "too dark to judge, or covered"),
            Status.STALLED: pgettext("after a colon", "pictures are not being checked"),
            Status.SIDEWAYS: pgettext("after a colon", "the picture may be sideways or upside down"),
            Status.SNOOZED: pgettext("after a colon", "snoozed"),
            Status.NO_CONSENT: pgettext("after a colon", "not watching: consent is missing"),
        }[self]


FAULTS = (Status.OFFLINE, Status.STUCK, Status.COVERED, Status.DARK, Status.STALLED, Status.SIDEWAYS)


def current_status(status: str, reported_at: datetime | None, now: datetime) -> Status:
    """The status to show. A report that has not been renewed lately counts as a fault, whatever it said."""
    if reported_at is None:
        return Status.NEW
    return Status(status) if abs(now - reported_at) <= REPORT_LASTS else Status.STALLED


@phrase("camera.in_room")
def _camera_in_room(camera: str, room: str) -> str:
    return _("%(camera)s in %(room)s") % {"camera": camera, "room": room_title(room)}


class CameraQuerySet(models.QuerySet["Camera"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(room__in=Room.objects.visible_to(user))

    def with_context(self) -> Self:
        return self.select_related("room").prefetch_related("zones", *occupants_by("room__"))


class Camera(models.Model):
    class Kind(models.TextChoices):
        BROWSER = "browser", _("Phone, tablet or laptop")
        IP = "ip", _("IP camera")
        FILE = "file", _("Video file, not a live camera")
        SAMPLE = "sample", _("Made-up days for the demo, with no picture")

    class Protocol(models.TextChoices):
        RTSP = "rtsp", "RTSP"
        RTSPS = "rtsps", "RTSPS"
        HTTP = "http", "HTTP MJPEG"
        HTTPS = "https", "HTTPS MJPEG"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    room = models.ForeignKey(Room, models.PROTECT, related_name="cameras", verbose_name=_("room"))
    name = models.CharField(_("name"), max_length=60, default="Camera")
    kind = models.CharField(max_length=8, choices=Kind)
    trial = models.BooleanField(_("Trial mode: log what it would alert for, and call nobody"), default=False)

    token_digest = models.CharField(max_length=64, blank=True)
    device = models.CharField(max_length=80, blank=True, editable=False)
    """Which of the devices that hold the token is the camera at the moment. See cameras/setup/pairing.py."""
    help_called_at = models.DateTimeField(null=True, editable=False)
    """When Help on this device last called someone."""
    battery_percent = models.PositiveSmallIntegerField(null=True)
    """Empty while the device is charging, or does not say."""
    video = models.FileField(_("video"), upload_to="stand-ins", blank=True)
    video_path = models.CharField(max_length=1000, blank=True)
    """A file named on the command line. No page can set this."""
    protocol = models.CharField(_("protocol"), max_length=5, choices=Protocol, default=Protocol.RTSP)
    host = models.CharField(_("host"), max_length=255, blank=True)
    port = models.PositiveIntegerField(
        _("port"), null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(65535)]
    )
    path = EncryptedField(_("path"), blank=True)
    username = models.CharField(_("user"), max_length=100, blank=True)
    password = EncryptedField(blank=True)

    status = models.CharField(max_length=12, choices=Status, default=Status.NEW)
    status_detail = PhraseField(blank=True)
    status_since = models.DateTimeField(null=True)
    reported_at = models.DateTimeField(null=True)
    unchanged_since = models.DateTimeField(null=True, editable=False)
    """Set while nothing shows whether the room is still or the picture is frozen."""
    has_connected = models.BooleanField(default=False)

    # What this camera alone sees. For the room's state, ask `cameras.states.rooms`.
    state = models.CharField(max_length=10, default=State.UNKNOWN.value, editable=False)
    state_since = models.DateTimeField(null=True, editable=False)
    has_company = models.BooleanField(default=False, editable=False)
    left_by = models.CharField(max_length=8, blank=True, editable=False)
    someone_moved_at = models.DateTimeField(null=True, editable=False)
    may_be_on_floor = models.BooleanField(default=False, editable=False)
    someone_up_at = models.DateTimeField(null=True)
    """The room test goes by this."""

    failing_since = models.DateTimeField(null=True)
    problem = models.ForeignKey(Incident, models.SET_NULL, null=True, related_name="failed_cameras")
    dark_reported_at = models.DateTimeField(null=True)
    """When an alert was last raised because this camera's picture was too dark."""
    sideways_reported_at = models.DateTimeField(null=True)
    """When an alert was last raised because this camera's picture may not be upright."""
    outline = models.BinaryField(default=b"")
    """The view's edges when its zones were drawn."""
    has_moved = models.BooleanField(default=False)

    turns = models.PositiveSmallIntegerField(default=0)
    """The quarter turns, anticlockwise, that its pictures are being given."""
    chosen_turns = models.PositiveSmallIntegerField(null=True)
    """An administrator's choice, which applies once nobody may be down. Empty while the camera finds its own way up."""
    zone_turns = models.PositiveSmallIntegerField(default=0)
    """The turns of the picture to which `outline` and the zones' corners belong."""
    has_turned = models.BooleanField(default=False)
    """The picture has been turned since an administrator last checked its privacy masks."""
    shape = models.CharField(max_length=5, blank=True)
    """The true shape of a squeezed stream before it is turned, such as "16:9". Empty to take it as it is sent."""

    objects = CameraQuerySet.as_manager()

    class Meta:
        ordering = ["room__sort_key", "room__name", "name"]

    def __str__(self) -> str:
        return str(self.as_phrase())

    def get_absolute_url(self) -> str:
        return reverse("camera", args=[self.pk])

    def as_phrase(self) -> Phrase:
        """Its name and its room's, as the audit log stores them."""
        return _camera_in_room(self.name, self.room.name)

    def status_at(self, now: datetime) -> Status:
        return current_status(self.status, self.reported_at, now)

    @staticmethod
    def copies_folder() -> Path:
        return Path(settings.HOME, "stand-ins")

    @property
    def video_file(self) -> Path:
        """Where this node finds the video of a file camera. A video in a bucket is copied to this path first."""
        if self.video_path or not settings.S3_BUCKET:
            return Path(self.video_path or self.video.path)
        return self.copies_folder() / str(self.pk)

    @property
    def battery_is_low(self) -> bool:
        return self.battery_percent is not None and self.battery_percent <= _LOW_BATTERY_PERCENT


class Zone(models.Model):
    """An area drawn on a camera's picture. Its corners are fractions of the picture as `zone_turns` turns it."""

    class Kind(models.TextChoices):
        BED = "bed", _("Bed")
        SOFA = "sofa", _("Sofa")
        DOOR = "door", _("Bathroom door")
        EXIT = "exit", _("Way out")
        IGNORE = "ignore", _("Ignore (television, mirror)")
        MASK = "mask", _("Privacy mask")

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="zones")
    kind = models.CharField(max_length=8, choices=Kind)
    points = models.JSONField()

    class Meta:
        ordering = ["pk"]

    def shape(self) -> zones.Zone:
        return zones.Zone(zones.ZoneKind(self.kind), tuple((x, y) for x, y in self.points))


class Sighting(models.Model):
    """One camera's alert. Two cameras that see the same fall share an incident."""

    id = models.UUIDField(primary_key=True)
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="sightings")
    camera = models.ForeignKey(Camera, models.SET_NULL, null=True, related_name="sightings")
    model_version = models.CharField(max_length=20)
    at = models.DateTimeField()


class Span(models.Model):
    """A stretch of one status on a camera's timeline. Where there is none, the server was not running."""

    camera = models.ForeignKey(Camera, models.SET_NULL, null=True, related_name="spans")
    room = models.ForeignKey(Room, models.CASCADE, related_name="spans")
    status = models.CharField(max_length=12, choices=Status)
    started_at = models.DateTimeField()
    ended_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["camera", "ended_at"]), models.Index(fields=["room", "ended_at"])]
