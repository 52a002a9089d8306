from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy

from core import mail
from core.secrets import EncryptedField
from core.translation import ENGLISH
from residents import languages
from residents.device_words import DEVICE_WORDS
from residents.models import tuning

_HOST = RegexValidator(
    r"(?a)^[\w-]{1,63}(\.[\w-]{1,63})*\Z", gettext_lazy("Give a name such as smtp.example.org, and nothing else.")
)
_PORT_LIMITS = [MinValueValidator(1024), MaxValueValidator(65535)]


def _ice_url(scheme: str) -> RegexValidator:
    transport = r"(\?transport=(udp|tcp))?" if scheme == "turn" else ""
    message = format_lazy(gettext_lazy("Write it as {scheme}:host:3478."), scheme=scheme)
    return RegexValidator(rf"^{scheme}s?:[\w.-]+(:\d{{1,5}})?{transport}$", message)


def within(moment: time, start: time, end: time) -> bool:
    """On a clock face, so that 22:00 to 07:00 passes through midnight."""
    return start <= moment < end if start < end else not end <= moment < start


class Site(models.Model):
    """The home. There is one row."""

    class Security(models.TextChoices):
        STARTTLS = "starttls", gettext_lazy("STARTTLS (usually port 587)")
        TLS = "tls", gettext_lazy("TLS (usually port 465)")
        NONE = "none", gettext_lazy("None (a mail server in this building)")

    name = models.CharField(gettext_lazy("name of the home"), max_length=80, default="Fallwatch")
    is_family_home = models.BooleanField(
        gettext_lazy("This is one family’s home, with no staff"),
        default=False,
        help_text=gettext_lazy(
            "The family’s page is then the front page, and alerts go to a circle of people. "
            "Switching this off empties the circle."
        ),
    )
    address = models.CharField(
        gettext_lazy("address"),
        max_length=300,
        blank=True,
        help_text=gettext_lazy("Whoever calls an ambulance reads this out."),
    )
    key_safe_code = EncryptedField(blank=True)
    key_safe_place = models.CharField(gettext_lazy("where the key safe is"), max_length=200, blank=True)
    time_zone = models.CharField(gettext_lazy("time zone"), max_length=64, default="UTC")
    language = models.CharField(
        gettext_lazy("the home’s language"),
        max_length=10,
        choices=languages.choices,
        default=ENGLISH,
        help_text=gettext_lazy("For wall displays, shared channels and door signs. Each person can choose their own."),
    )
    day_starts = models.TimeField(gettext_lazy("day starts"), default=time(7))
    night_starts = models.TimeField(gettext_lazy("night starts"), default=time(21))
    keep_media_days = models.PositiveSmallIntegerField(
        gettext_lazy("days to keep pictures and clips"),
        default=30,
        validators=[MinValueValidator(1), MaxValueValidator(3650)],
        help_text=gettext_lazy("They are then deleted, unless the incident is on hold. The written record stays."),
    )
    keep_timeline_days = models.PositiveSmallIntegerField(
        gettext_lazy("days to keep each resident’s timeline"),
        default=90,
        validators=[MinValueValidator(1), MaxValueValidator(3650)],
        help_text=gettext_lazy("It shows when they were in bed, up or out. The daily totals stay."),
    )
    keep_notes_days = models.PositiveSmallIntegerField(
        gettext_lazy("days to keep staff notes"),
        default=365,
        validators=[MinValueValidator(30), MaxValueValidator(3650)],
    )

    sensitivity = models.CharField(
        gettext_lazy("sensitivity"), max_length=8, choices=tuning.Sensitivity, default=tuning.Sensitivity.NORMAL
    )
    fall_hold_s = models.PositiveSmallIntegerField(tuning.FALL_HOLD_LABEL, default=3, validators=tuning.HOLD_LIMITS)
    found_hold_s = models.PositiveSmallIntegerField(tuning.FOUND_HOLD_LABEL, default=6, validators=tuning.HOLD_LIMITS)

    public_url = models.CharField(
        gettext_lazy("public address"),
        max_length=200,
        blank=True,
        help_text=gettext_lazy(
            "How phones reach Fallwatch, such as https://oaks.example.org. Links in messages use it."
        ),
    )
    own_url = models.CharField(max_length=200, default="http://localhost:8000", editable=False)
    """Where the server last started. Links use it when there is no public address."""
    review_consent_since = models.DateTimeField(null=True, editable=False)
    """When the backup that was restored had been made, until an administrator has gone over what changed since."""
    heartbeat_url = EncryptedField(blank=True)
    heartbeat_ok_at = models.DateTimeField(null=True, editable=False)

    smtp_host = models.CharField(gettext_lazy("mail server"), max_length=200, blank=True, validators=[_HOST])
    smtp_port = models.PositiveIntegerField(gettext_lazy("port"), default=587, validators=[MaxValueValidator(65535)])
    smtp_security = models.CharField(
        gettext_lazy("security"), max_length=8, choices=Security, default=Security.STARTTLS
    )
    smtp_user = models.CharField(gettext_lazy("user name"), max_length=200, blank=True)
    smtp_password = EncryptedField(blank=True)
    smtp_sender = models.EmailField(gettext_lazy("send as"), blank=True)

    camera_grace_s = models.PositiveSmallIntegerField(
        gettext_lazy("seconds that a camera may be blind or offline before it raises an alert"),
        default=60,
        validators=[MinValueValidator(5), MaxValueValidator(1800)],
    )
    stun_url = models.CharField(gettext_lazy("STUN server"), max_length=200, blank=True, validators=[_ice_url("stun")])
    turn_url = models.CharField(gettext_lazy("TURN server"), max_length=200, blank=True, validators=[_ice_url("turn")])
    turn_user = models.CharField(gettext_lazy("TURN user name"), max_length=200, blank=True)
    turn_password = EncryptedField(blank=True)
    first_udp_port = models.PositiveIntegerField(
        gettext_lazy("first UDP port"), null=True, blank=True, validators=_PORT_LIMITS
    )
    last_udp_port = models.PositiveIntegerField(
        gettext_lazy("last UDP port"), null=True, blank=True, validators=_PORT_LIMITS
    )

    @classmethod
    def get(cls) -> "Site":
        return cls.objects.get_or_create(pk=1)[0]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def voice_language(self) -> str:
        """What a room's device speaks, until another language is chosen for its resident."""
        return self.language if self.language in DEVICE_WORDS else "en"

    @property
    def mail_server(self) -> mail.Server:
        return mail.Server(
            self.smtp_host, self.smtp_port, self.smtp_security, self.smtp_user, self.smtp_password, self.smtp_sender
        )

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def is_night(self, moment: datetime) -> bool:
        return within(moment.astimezone(self.zone).time(), self.night_starts, self.day_starts)

    @property
    def is_reachable_from_outside(self) -> bool:
        return bool(self.public_url or settings.PUBLIC_URL)

    def link(self, path: str) -> str:
        return f"{self.public_url or self.own_url}{path}"
