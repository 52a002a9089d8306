import uuid
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from alerts import phone_numbers
from alerts.models.incident import Incident
from core.fields import PhraseField
from core.secrets import EncryptedField
from residents.models import Site, User

ACCOUNT_LABEL = gettext_noop("e-mail")
"""The label of the contact that follows the address in a user's account."""


class Way(models.TextChoices):
    """What "Wake me" can set up, from the surest to the least sure."""

    CALL = "call", _("Phone call")
    PUSHOVER = "pushover", "Pushover"
    NTFY = "ntfy", "ntfy"
    TEXT = "text", _("Text message")


class ContactQuerySet(models.QuerySet["Contact"]):
    def usable(self) -> Self:
        """Those that have not lapsed. An e-mail address also needs a mail server."""
        current = self.filter(lapsed_at=None)
        return current if Site.get().smtp_host else current.exclude(channel=Contact.Channel.EMAIL)

    def broken(self) -> Self:
        return self.filter(Q(lapsed_at__isnull=False) | ~Q(error=""))


class Contact(models.Model):
    """One way to reach a user. Without a user it is a shared channel, such as a pager system."""

    class Channel(models.TextChoices):
        PUSH = "push", _("Push to a phone or browser")
        EMAIL = "email", _("E-mail")
        WEBHOOK = "webhook", _("Webhook")
        APPRISE = "apprise", _("Text message, phone call or app")

    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="contacts")
    channel = models.CharField(_("channel"), max_length=8, choices=Channel)
    label = models.CharField(_("name"), max_length=80)
    address = EncryptedField()
    """An e-mail address or a URL. URLs often hold a key."""
    target = EncryptedField(blank=True, default="")
    """Of the phone numbers in the address, the one that this contact stands for."""
    secret = EncryptedField(blank=True)
    """A webhook's signing key, a push subscription's keys, a Pushover user key, or an ntfy topic."""
    detailed = models.BooleanField(_("Include the resident’s name, health details and the picture"), default=False)
    named = models.BooleanField(_("Messages may give their name and address, and say how they are"), default=False)
    """Less than `detailed`: enough to act on, with no health details and no picture."""
    follows_incidents = models.BooleanField(_("Also send every change of an incident"), default=False)
    follows_rooms = models.BooleanField(_("Also send every change of a room’s state"), default=False)
    """These two are for a shared webhook."""
    lapsed_at = models.DateTimeField(null=True)
    """When the push service said that the subscription is gone."""
    error = PhraseField(blank=True, default="")
    """Why the latest try failed. It is empty while the channel works."""
    remark = PhraseField(blank=True, default="")
    """What the latest message that got through had to go without."""
    worked_at = models.DateTimeField(null=True)
    way = models.CharField(max_length=8, choices=Way, blank=True, default="", editable=False)
    """Only for a contact that was set up under "Wake me", which writes its address."""
    drilled_at = models.DateTimeField(null=True)
    was_heard = models.BooleanField(null=True)
    """Whether that drill made a locked, silenced phone sound."""

    objects = ContactQuerySet.as_manager()

    class Meta:
        ordering = ["user__name", "channel", "label"]

    def __str__(self) -> str:
        return f"{self.user} ({self.shown_label})" if self.user else self.shown_label

    @property
    def shown_label(self) -> str:
        """Any other label is a name that someone chose."""
        if self.way and self.label == self.way:
            return self.get_way_display()
        return gettext(ACCOUNT_LABEL) if self.label == ACCOUNT_LABEL else self.label

    @property
    def phone_number(self) -> str:
        return phone_numbers.spaced(self.target)

    @property
    def is_broken(self) -> bool:
        return self.lapsed_at is not None or bool(self.error)


class Delivery(models.Model):
    """One message to one contact. It is marked as sent only after the channel has taken it."""

    class Purpose(models.TextChoices):
        CALL = "call", _("Call")
        NEWS = "news", _("News for a relative")
        ANSWERED = "answered", _("Someone is on the way")
        ATTENDED = "attended", _("Someone has arrived")
        OUTCOME = "outcome", _("How it ended")
        UPDATE = "update", _("Update from the staff")
        RETRACT = "retract", _("Correction")
        CHECK = "check", _("Check that the channel works again")

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        SENDING = "sending", _("Sending")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Failed")
        DROPPED = "dropped", _("No longer needed")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="deliveries")
    contact = models.ForeignKey(Contact, models.SET_NULL, null=True, related_name="deliveries")
    recipient = PhraseField()
    purpose = models.CharField(max_length=8, choices=Purpose)
    lane = models.CharField(max_length=280)
    """The outside service. Each gets only a few senders at once, so a dead one holds up no other."""
    status = models.CharField(max_length=8, choices=Status, default=Status.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, db_index=True)
    """When to try next; while sending, when to presume the sender dead; when finished, empty."""
    sent_at = models.DateTimeField(null=True)
    answered_at = models.DateTimeField(null=True)
    """When someone used this message's link, which proves that it arrived."""
    error = PhraseField(blank=True)

    class Meta:
        ordering = ["created_at"]


class SenderPulse(models.Model):
    """When a process that runs the sender last said so. There is one row."""

    at = models.DateTimeField()
