from datetime import datetime
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models, transaction
from django.dispatch import Signal
from django.utils.translation import gettext_lazy

from residents import languages
from residents.models.resident import PHONE_NUMBER
from residents.models.site import Site

access_switched = Signal()
"""Sent with `user` when someone is switched off or on. Whatever let them in before must stop working."""


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        # Phones capitalise the first letter.
        return self.get(username=(username or "").lower())

    def carers(self) -> models.QuerySet["User"]:
        return self.filter(is_active=True, role__in=User.CARER_ROLES)

    def recipients(self) -> models.QuerySet["User"]:
        """Those to whom an alert may go."""
        return self.filter(is_active=True, role__in=[*User.CARER_ROLES, User.Role.RELATIVE, User.Role.NEIGHBOUR])

    def circle(self) -> models.QuerySet["User"]:
        """Those whom a family's home calls, in order."""
        return self.recipients().exclude(circle_place=None).order_by("circle_place", "pk")

    def administrators(self) -> models.QuerySet["User"]:
        return self.filter(is_active=True, role=User.Role.ADMIN)


class User(AbstractBaseUser):
    """Never deleted, only switched off, so that the record keeps saying who did what."""

    class Role(models.TextChoices):
        ADMIN = "admin", gettext_lazy("Administrator")
        STAFF = "staff", gettext_lazy("Care staff")
        RELATIVE = "relative", gettext_lazy("Relative")
        NEIGHBOUR = "neighbour", gettext_lazy("Neighbour or friend")
        INSPECTOR = "inspector", gettext_lazy("Inspector")

    CARER_ROLES = (Role.ADMIN, Role.STAFF)

    class Tell(models.TextChoices):
        AT_ONCE = "at_once", gettext_lazy("As soon as a fall is detected, even if it may be a false alarm")
        CONFIRMED = "confirmed", gettext_lazy("Only once someone has confirmed a fall")
        NEVER = "never", gettext_lazy("Never; I will look here")

    username = models.CharField(
        gettext_lazy("user name"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    name = models.CharField(gettext_lazy("name"), max_length=80)
    email = models.EmailField(gettext_lazy("e-mail"), blank=True)
    language = models.CharField(gettext_lazy("language"), max_length=10, choices=languages.choices, blank=True)
    browser_language = models.CharField(max_length=10, blank=True, editable=False)
    """That of the browser in which they last signed in. Messages use it until they choose one."""
    role = models.CharField(gettext_lazy("role"), max_length=10, choices=Role, default=Role.STAFF)
    is_senior = models.BooleanField(gettext_lazy("Senior member of staff"), default=False)
    is_active = models.BooleanField(gettext_lazy("may sign in"), default=True)
    access_ends_on = models.DateField(gettext_lazy("for an inspector: their last day"), null=True, blank=True)
    access_version = models.PositiveIntegerField(default=0, editable=False)
    """Goes up at each switching off or on. Links are signed with it, so that older ones stay dead."""
    on_duty = models.BooleanField(gettext_lazy("on duty"), default=False)
    wings = models.ManyToManyField("residents.Wing", blank=True, related_name="staff")
    family = models.ManyToManyField("residents.Resident", blank=True, related_name="relatives")
    tell_falls = models.CharField(
        gettext_lazy("tell me about falls"), max_length=10, choices=Tell, default=Tell.AT_ONCE
    )
    tell_progress = models.BooleanField(
        gettext_lazy("Also tell me when someone arrives, and how it ended"), default=True
    )
    tell_mornings = models.BooleanField(gettext_lazy("Send me a message each morning about their night"), default=False)
    told_morning_of = models.DateField(null=True, editable=False)
    """The last day whose morning message was sent to them."""
    reminded_of_drill_on = models.DateField(null=True, editable=False)

    circle_place = models.PositiveIntegerField(null=True, editable=False)
    """Empty unless they are in the circle of a family's home."""
    is_near = models.BooleanField(default=True)
    """They could be there within minutes."""
    phone = models.CharField(gettext_lazy("phone number"), max_length=24, blank=True, validators=[PHONE_NUMBER])

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    class Meta:
        ordering = ["name"]
        verbose_name = gettext_lazy("user")

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.username = self.username.lower()
        stored = User.objects.filter(pk=self.pk)
        was_active, version = stored.values_list("is_active", "access_version").first() or (self.is_active, 0)
        is_switched = was_active != self.is_active and "is_active" in (kwargs.get("update_fields") or ["is_active"])
        self.access_version = version + is_switched
        with transaction.atomic():
            super().save(*args, **kwargs)
            if is_switched:
                stored.update(access_version=self.access_version)
                access_switched.send(User, user=self)

    def clean(self) -> None:
        self.username = self.normalize_username(self.username).lower()

    @property
    def link_salt(self) -> str:
        return f".{self.access_version}" if self.access_version else ""

    @property
    def is_admin(self) -> bool:
        return self.role == self.Role.ADMIN

    @property
    def is_carer(self) -> bool:
        return self.role in self.CARER_ROLES

    @property
    def is_relative(self) -> bool:
        return self.role == self.Role.RELATIVE

    @property
    def is_neighbour(self) -> bool:
        """They answer alerts in a family's home, and see nothing else."""
        return self.role == self.Role.NEIGHBOUR

    @property
    def in_circle(self) -> bool:
        return self.is_active and self.circle_place is not None

    @property
    def answers_alerts(self) -> bool:
        """Their answer counts as help being on its way. That of any other relative does not."""
        return self.is_carer or self.in_circle

    @property
    def is_far(self) -> bool:
        return self.in_circle and not self.is_near

    @property
    def is_inspector(self) -> bool:
        return self.role == self.Role.INSPECTOR

    @property
    def reads_records(self) -> bool:
        return self.is_carer or self.is_inspector

    @property
    def sees_whole_home(self) -> bool:
        return self.is_admin or self.is_inspector

    def has_run_out(self, now: datetime) -> bool:
        """Only an inspector's access does."""
        return self.is_inspector and (self.access_ends_on is None or self.access_ends_on < Site.get().day_of(now))

    @property
    def may_sign_off(self) -> bool:
        return self.is_admin or (self.is_carer and self.is_senior)


class ApiToken(models.Model):
    """Acts as its user, and only within its scopes."""

    class Scope(models.TextChoices):
        READ_READINGS = "readings:read", gettext_lazy("Read vital signs, activity and fall-risk scores")
        WRITE_READINGS = "readings:write", gettext_lazy("Add vital signs and activity")
        READ_RESIDENTS = "residents:read", gettext_lazy("Read residents")
        WRITE_RESIDENTS = "residents:write", gettext_lazy("Add and change residents")
        READ_STATES = "states:read", gettext_lazy("Read rooms’ states and residents’ timelines")
        READ_INCIDENTS = "incidents:read", gettext_lazy("Read incidents")
        WRITE_INCIDENTS = "incidents:write", gettext_lazy("Acknowledge, attend and close incidents")
        RAISE_ALERTS = "alerts:write", gettext_lazy("Raise alerts, as a pendant, bed mat or call button does")
        SNOOZE_ROOMS = "rooms:snooze", gettext_lazy("Snooze rooms, and end their snoozes")
        READ_CARE = "care:read", gettext_lazy("Read post-fall records, observations, reviews and actions")
        READ_REPORTS = "reports:read", gettext_lazy("Read the figures in reports")

    name = models.CharField(gettext_lazy("name"), max_length=80)
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    digest = models.CharField(max_length=64, unique=True)
    scopes = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
