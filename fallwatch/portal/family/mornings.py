"""The morning's message, which says what the family's page says of the night."""

from datetime import datetime, timedelta
from functools import partial

from django.utils import timezone
from django.utils.translation import gettext as _

from alerts.delivery import reminders
from cameras.states.figures import hours_of
from fallwatch.portal.family import status
from residents.models import Site, User

_WAITS_FOR_RISING = timedelta(hours=2)
"""From the start of the home's day. The message then goes anyway, and says that they have not been seen up."""
_GIVES_UP_AFTER = timedelta(hours=6)


def _reminder(user: User, now: datetime) -> reminders.Reminder:
    people = status.people(user, now)
    lines = [f"{person.resident}: {' '.join(person.days.story)}" for person in people if person.days]
    return reminders.Reminder(_("Good morning"), "\n".join(lines), _("Open Fallwatch to read how the night went."))


def send_due(now: datetime) -> None:
    site = Site.get()
    today = site.day_of(now)
    since_morning = now - hours_of(today, site).morning
    if not timedelta() <= since_morning < _GIVES_UP_AFTER:
        return
    waiting = User.objects.recipients().filter(tell_mornings=True).exclude(told_morning_of=today)
    with timezone.override(site.zone):
        for user in waiting:
            risen = [person.days.night.has_risen for person in status.people(user, now) if person.days]
            is_due = risen and (all(risen) or since_morning >= _WAITS_FOR_RISING)
            is_claimed = is_due and waiting.filter(pk=user.pk).update(told_morning_of=today)
            if is_claimed and not reminders.send([user], partial(_reminder, user, now), site):
                User.objects.filter(pk=user.pk).update(told_morning_of=None)
