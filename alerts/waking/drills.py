"""A drill to a locked, silenced phone, and the reminder to repeat it."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from alerts import duty, lifecycle
from alerts.delivery import reminders
from alerts.lifecycle import Actor
from alerts.models import Contact, Incident
from core import change_notice
from residents import audit
from residents.models import Site, User

TIME_TO_LOCK = timedelta(seconds=15)
REPEATS_AFTER = timedelta(days=90)
"""An update, a new phone or a changed setting can each silence a channel without a word."""
_REMINDS_EVERY = timedelta(days=14)


@transaction.atomic
def start(user: User, now: datetime) -> Incident:
    drill = duty.start_drill(user, now)
    drill.deliveries.update(due_at=now + TIME_TO_LOCK)
    return drill


def sent_to(drill: Incident) -> QuerySet[Contact]:
    return Contact.objects.filter(pk__in=drill.deliveries.exclude(sent_at=None).values("contact"))


@transaction.atomic
def record(drill: Incident, heard: Contact | None, now: datetime) -> None:
    """Hearing one way says nothing about the others. Hearing nothing counts against them all."""
    assert drill.drill_for
    judged = sent_to(drill).filter(pk=heard.pk) if heard else sent_to(drill)
    judged.exclude(drilled_at__gt=drill.alerted_at).update(was_heard=bool(heard), drilled_at=drill.alerted_at)
    drill.deliveries.filter(contact=heard, answered_at=None).exclude(contact=None).update(answered_at=now)
    if Incident.objects.unclosed().filter(pk=drill.pk).exists():
        lifecycle.acknowledge(drill.pk, Actor.of(drill.drill_for), now)
    audit.record(drill.drill_for, gettext_noop("Heard a drill") if heard else gettext_noop("Did not hear a drill"))
    change_notice.announce()


def overdue(now: datetime) -> QuerySet[User]:
    """Those whose last drill that woke them is too long ago."""
    heard_at = Max("contacts__drilled_at", filter=Q(contacts__was_heard=True))
    return User.objects.recipients().alias(heard_at=heard_at).filter(heard_at__lt=now - REPEATS_AFTER)


def _reminder() -> reminders.Reminder:
    text = _("Your last drill was three months ago. Send yourself another, to be sure that an alert would wake you.")
    return reminders.Reminder(_("Would an alert still wake you?"), text, text, reverse("wake_me"))


def remind(now: datetime) -> None:
    site = Site.get()
    today = site.day_of(now)
    for user in [] if site.is_night(now) else overdue(now).exclude(reminded_of_drill_on__gt=today - _REMINDS_EVERY):
        if User.objects.filter(pk=user.pk).exclude(reminded_of_drill_on=today).update(reminded_of_drill_on=today):
            reminders.send([user], _reminder, site)
