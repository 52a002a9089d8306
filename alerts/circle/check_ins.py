"""Reminds a family to see how someone is in the day after a fall, when harm that was hidden comes out."""

from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from alerts import lifecycle, phrases
from alerts.delivery import reminders
from alerts.models import CheckIn, Incident
from residents.models import Site, User

AFTER = (timedelta(hours=2), timedelta(hours=6), timedelta(hours=24))
_LASTS = timedelta(hours=12)
"""A reminder that nobody has acted on by then says nothing new."""


def warning_signs() -> str:
    return _(
        "Call an ambulance if they are drowsy, confused or being sick, have a bad headache or new pain, "
        "or cannot stand."
    )


def _by_day(moment: datetime, site: Site) -> datetime:
    """A reminder that would come at night waits for the morning."""
    if not site.is_night(moment):
        return moment
    morning = datetime.combine(site.day_of(moment), site.day_starts, site.zone)
    return morning if morning > moment else morning + timedelta(days=1)


def follow(incident: Incident, now: datetime, **_details: Any) -> None:
    """Brings the reminders in line with an incident's outcome."""
    site = Site.get()
    if not site.is_family_home:
        return
    incident.check_ins.filter(sent_at=None, done_at=None).delete()
    if incident.is_fall:
        dues = {_by_day(incident.down_at + wait, site) for wait in AFTER}
        CheckIn.objects.bulk_create(CheckIn(incident=incident, due_at=due_at) for due_at in dues if due_at > now)


def due(now: datetime) -> QuerySet[CheckIn]:
    waiting = CheckIn.objects.filter(done_at=None, due_at__range=(now - _LASTS, now))
    return waiting.filter(incident__in=Incident.objects.falls()).select_related("incident__resident", "incident__room")


def is_away(incident: Incident, site: Site, now: datetime) -> bool:
    """Someone who has been taken to hospital, or who has died, is not to be checked in on."""
    day, resident = site.day_of(now), incident.resident
    return resident is not None and (bool(resident.absence_on(day)) or (resident.discharged_on or date.max) <= day)


def _reminder(incident: Incident, site: Site) -> reminders.Reminder:
    values = {
        "name": incident.who or _("Someone"),
        "when": date_format(incident.down_at.astimezone(site.zone), "l H:i"),
    }
    named = _("%(name)s fell on %(when)s. Ring or visit to see how they are.") % values
    anonymous = _("There was a fall on %(when)s. Ring or visit to see how they are.") % values
    return reminders.Reminder(_("Time to check in"), *(f"{text} {warning_signs()}" for text in (named, anonymous)))


def send_due(now: datetime) -> None:
    site = Site.get()
    for check_in in due(now).filter(sent_at=None):
        incident, row = check_in.incident, CheckIn.objects.filter(pk=check_in.pk)
        family = [
            user
            for user in User.objects.circle().exclude(role=User.Role.NEIGHBOUR)
            if Incident.objects.visible_to(user).filter(pk=incident.pk).exists()
        ]
        is_claimed = not is_away(incident, site, now) and row.filter(sent_at=None).update(sent_at=now)
        if is_claimed and not reminders.send(family, partial(_reminder, incident, site), site):
            row.update(sent_at=None)


@transaction.atomic
def mark_done(incident: Incident, by: User, now: datetime) -> None:
    if incident.check_ins.filter(done_at=None, due_at__lte=now).update(done_at=now):
        with lifecycle.locked(incident.pk, lifecycle.Actor.of(by), gettext_noop("Checked in after a fall")) as held:
            held.note(now, phrases.checked_in(by.name), for_family=True)
