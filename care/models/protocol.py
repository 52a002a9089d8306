from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from care.models.versioned import Versioned
from residents.models import User
from residents.models.resident import PHONE_NUMBER


class RedFlag(models.TextChoices):
    """Those that a home may leave out. Being unresponsive or not breathing is always one."""

    LABOURED_BREATHING = "laboured_breathing", _("Breathing with effort")
    LOST_CONSCIOUSNESS = "lost_consciousness", _("Lost consciousness")
    HEAD_STRIKE = "head_strike", _("Struck their head")
    POSSIBLE_HEAD_STRIKE = "possible_head_strike", _("May have struck their head, and may be on anticoagulants")
    PAIN = "pain", _("In pain")
    LIMBS = "limbs", _("A limb is deformed, or will not move")
    BLEEDING = "bleeding", _("Bleeding")
    NEW_CONFUSION = "new_confusion", _("Newly confused")
    VITALS = "vitals", _("Vital signs at the Emergency level")


def _every_red_flag() -> list[str]:
    return list(RedFlag.values)


def _number(label: StrOrPromise, default: int, least: int, most: int) -> "models.PositiveSmallIntegerField[int, int]":
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return models.PositiveSmallIntegerField(label, default=default, validators=limits)


class Protocol(Versioned):
    """What the home does after a fall. There is at most one row, and docs/after-a-fall.md has the defaults' sources."""

    emergency_number = models.CharField(
        _("emergency number"),
        max_length=24,
        blank=True,
        validators=[PHONE_NUMBER],
        help_text=_("The number that staff dial for an ambulance. Saving it confirms that it is right for this home."),
    )
    family_phone = models.CharField(
        _("number for families to ring"), max_length=24, blank=True, validators=[PHONE_NUMBER]
    )

    red_flags = models.JSONField(_("red flags"), default=_every_red_flag, blank=True)
    slow_breathing = _number(_("breaths a minute that are too few"), 8, 3, 12)
    fast_breathing = _number(_("breaths a minute that are too many"), 25, 18, 60)

    first_every_min = _number(_("at first, every (minutes)"), 30, 5, 240)
    first_hours = _number(_("for the first (hours)"), 2, 1, 24)
    second_every_min = _number(_("next, every (minutes)"), 60, 5, 480)
    second_hours = _number(_("for the next (hours)"), 4, 0, 48)
    last_every_min = _number(_("after that, every (minutes)"), 120, 5, 720)
    light_every_min = _number(_("after any other fall, every (minutes)"), 240, 5, 720)
    total_hours = _number(_("hours for which observations go on"), 24, 4, 168)
    late_after_min = _number(_("minutes after which an observation is late, and rings"), 5, 1, 30)

    reviewed_by = models.CharField(
        _("the clinician who has reviewed these settings, and when"),
        max_length=200,
        blank=True,
        help_text=_("Leave this empty until one has."),
    )

    code_lists = {"red_flags": RedFlag}

    @classmethod
    def get(cls) -> "Protocol":
        """Never writes, so that the advice at the scene opens even while the database is locked."""
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    def clean(self) -> None:
        if not self.first_every_min <= self.second_every_min <= self.last_every_min <= self.light_every_min:
            raise ValidationError(_("Each gap between observations must be at least as long as the one above it."))


class WordingApproval(models.Model):
    """An administrator's word that one translation of the red flags is right."""

    language = models.CharField(max_length=10)
    digest = models.CharField(max_length=64)
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["language", "digest"], name="one_approval_of_a_wording")]
