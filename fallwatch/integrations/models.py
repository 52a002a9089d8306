import secrets

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from core.fields import PhraseField
from core.secrets import EncryptedField

_HOST = RegexValidator(
    r"(?a)^([\w-]{1,63}(\.[\w-]{1,63})*|[0-9a-fA-F]*:[0-9a-fA-F:]*:[0-9a-fA-F]*)\Z",
    _("Give a name such as homeassistant.local, or an IP address, and nothing else."),
)
_TOPIC = RegexValidator(r"(?a)^[\w-]+(/[\w-]+)*\Z", _("Use letters, digits, hyphens and slashes."))


def _new_identity() -> str:
    return secrets.token_hex(4)


class Broker(models.Model):
    """The MQTT broker that Home Assistant listens to. There is at most one row."""

    host = models.CharField(
        _("broker"), max_length=200, blank=True, validators=[_HOST], help_text=_("Leave this empty to switch it off.")
    )
    port = models.PositiveIntegerField(
        _("port"), default=1883, validators=[MinValueValidator(1), MaxValueValidator(65535)]
    )
    uses_tls = models.BooleanField(_("Encrypt with TLS (usually port 8883)"), default=False)
    username = models.CharField(_("user name"), max_length=200, blank=True)
    password = EncryptedField(blank=True)
    discovery_prefix = models.CharField(
        _("Home Assistant’s discovery prefix"), max_length=60, default="homeassistant", validators=[_TOPIC]
    )
    identity = models.CharField(max_length=8, default=_new_identity, editable=False)
    """It is in every topic, so that two installations can share a broker."""

    shares_states = models.BooleanField(_("Each room’s state, and whether they are in bed"), default=False)
    shares_risk = models.BooleanField(_("The fall-risk band"), default=False)
    shares_names = models.BooleanField(_("Residents’ names"), default=False)
    takes_commands = models.BooleanField(
        _("Let it acknowledge alerts and snooze rooms"),
        default=False,
        help_text=_("Anyone who can publish to the broker can then do both. Each command goes in the audit log."),
    )

    error = PhraseField(blank=True, default="", editable=False)
    worked_at = models.DateTimeField(null=True, editable=False)
    holder = models.CharField(max_length=32, blank=True, editable=False)
    """The process that is connected. Only one may be, until `held_until`."""
    held_until = models.DateTimeField(null=True, editable=False)

    @classmethod
    def get(cls) -> "Broker":
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @property
    def root(self) -> str:
        return f"fallwatch/{self.identity}"

    @property
    def connection(self) -> tuple[object, ...]:
        """A change in any of these needs a new connection."""
        return self.host, self.port, self.uses_tls, self.username, self.password, self.discovery_prefix, self.identity
