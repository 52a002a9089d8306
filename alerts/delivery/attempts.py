"""Sends one delivery, and records how that went."""

import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import connection

from alerts import channels, phrases
from alerts.channels.base import ChannelError, LapsedError, Message
from alerts.delivery import channel_health, message_text
from alerts.models import Contact, Delivery, Incident
from core import change_notice, database, deadline
from core.phrases import Phrase
from residents.models import Site

logger = logging.getLogger(__name__)

RETRY_AFTER_S = (2, 5, 15, 30, 60, 120, 300, 600, 900)
_MAX_ATTEMPTS = 100
"""About a day of trying."""
DEADLINE_S = 30.0


@contextmanager
def in_time() -> Iterator[None]:
    try:
        with deadline.within(DEADLINE_S):
            yield
    except TimeoutError:
        raise ChannelError(phrases.took_too_long()) from None


def hand_over(contact: Contact, message: Message, site: Site) -> Phrase | str:
    """Gives a message to its channel within the deadline, and returns any remark. It needs no database."""
    with in_time(), message_text.in_language_of(contact, site):
        return channels.SENDERS[contact.channel](contact, message, site) or ""


def retry_at(now: datetime, attempts: int) -> datetime:
    return now + timedelta(seconds=RETRY_AFTER_S[min(attempts, len(RETRY_AFTER_S)) - 1])


def explain(error: Exception) -> Phrase | str:
    """Only our own messages are stored or logged: other libraries' errors quote addresses and keys."""
    return error.reason if isinstance(error, ChannelError) else phrases.unexpected_error(type(error).__name__)


def _is_wanted(delivery: Delivery, contact: Contact) -> bool:
    incident = delivery.incident
    if user := contact.user:
        may_see = Incident.objects.visible_to(user).filter(pk=incident.pk).exists()
        if not user.is_active or not (may_see or delivery.purpose == Delivery.Purpose.RETRACT):
            return False
    if delivery.purpose == Delivery.Purpose.CALL:
        return incident.calling or contact.channel == Contact.Channel.WEBHOOK
    later = incident.deliveries.filter(contact=contact, created_at__gt=delivery.created_at)
    if delivery.purpose == Delivery.Purpose.UPDATE:
        # Other messages are worded from the incident, and would not say what the staff wrote.
        later = later.filter(purpose__in=[Delivery.Purpose.UPDATE, Delivery.Purpose.RETRACT])
    return not later.exists()


def send(delivery_id: uuid.UUID, clock: Callable[[], datetime]) -> None:
    unsent = Delivery.objects.filter(pk=delivery_id, due_at__isnull=False)
    delivery = unsent.select_related("contact__user", "incident__room", "incident__resident").first()
    if delivery is None:
        return
    contact = delivery.contact
    if contact is None or not _is_wanted(delivery, contact):
        unsent.update(status=Delivery.Status.DROPPED, due_at=None)
        return
    try:
        site = Site.get()
        message = message_text.compose(delivery, contact, site)
        if not connection.in_atomic_block:
            connection.close()  # Dead channels must not hold all of the pool's connections while they time out.
        remark = hand_over(contact, message, site)
    except database.OUTAGES:
        raise  # No fault of the channel's.
    except LapsedError as error:
        channel_health.record(contact.pk, clock(), error=error.reason)
        Contact.objects.filter(pk=contact.pk).update(lapsed_at=clock())
        unsent.update(status=Delivery.Status.FAILED, due_at=None, error=error.reason)
    except Exception as error:
        reason = explain(error)
        logger.warning("Delivery %s failed: %s", delivery.pk, reason)
        channel_health.record(contact.pk, clock(), error=reason)
        if delivery.attempts >= _MAX_ATTEMPTS:
            unsent.update(status=Delivery.Status.FAILED, due_at=None, error=reason)
        else:
            unsent.update(status=Delivery.Status.WAITING, due_at=retry_at(clock(), delivery.attempts), error=reason)
    else:
        Delivery.objects.filter(pk=delivery.pk).update(
            status=Delivery.Status.SENT, due_at=None, sent_at=clock(), error=""
        )
        channel_health.record(contact.pk, clock(), remark=remark)
    change_notice.announce()
