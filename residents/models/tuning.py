"""Detection settings, which a room or a resident may override."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

HOLD_LIMITS = [MinValueValidator(1), MaxValueValidator(120)]
FALL_HOLD_LABEL = "Seconds on the floor before an alert, after a fall"
FOUND_HOLD_LABEL = "Seconds on the floor before an alert, when no fall was seen"


class Sensitivity(models.TextChoices):
    LOW = "low", "Low: fewer false alarms, more missed falls"
    NORMAL = "normal", "Normal"
    HIGH = "high", "High: fewer missed falls, more false alarms"


class TuningOverride(models.Model):
    sensitivity = models.CharField(max_length=8, choices=[("", "As for the home"), *Sensitivity.choices], blank=True)
    fall_hold_s = models.PositiveSmallIntegerField(FALL_HOLD_LABEL, null=True, blank=True, validators=HOLD_LIMITS)
    found_hold_s = models.PositiveSmallIntegerField(FOUND_HOLD_LABEL, null=True, blank=True, validators=HOLD_LIMITS)

    class Meta:
        abstract = True
