"""Sends one delivery, and records how that went."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from django.db import connection

from alerts import channels, wording
from alerts.channels.base import ChannelError, LapsedError
from alerts.models import Contact, Delivery, Incident, SenderPulse
from residents import live
from residents.models import Site

logger = logging.getLogger(__name__)

RETRY_AFTER_S = (2, 5, 15, 30, 60, 120, 300, 600, 900)
_MAX_ATTEMPTS = 100
"""About a day of trying."""
STALLED_AFTER = timedelta(seconds=12)


def is_running(now: datetime) -> bool:
    return SenderPulse.objects.filter(at__range=(now - STALLED_AFTER, now + STALLED_AFTER)).exists()


def _is_wanted(delivery: Delivery, contact: Contact) -> bool:
    incident = delivery.incident
    if user := contact.user:
        may_see = Incident.objects.visible_to(user).filter(pk=incident.pk).exists()
        if not user.is_active or not (may_see or delivery.purpose == Delivery.Purpose.RETRACT):
            return False
    if delivery.purpose == Delivery.Purpose.CALL:
        return incident.calling or contact.channel == Contact.Channel.WEBHOOK
    later = incident.deliveries.filter(contact=contact, created_at__gt=delivery.created_at)
    return not later.exists()


def send(delivery_id: str, clock: Callable[[], datetime]) -> None:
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
        message = wording.compose(delivery, contact, site)
        if not connection.in_atomic_block:
            connection.close()  # Dead channels must not hold all of the pool's connections while they time out.
        channels.SENDERS[contact.channel](contact, message, site)
    except LapsedError as error:
        Contact.objects.filter(pk=contact.pk).update(lapsed_at=clock())
        unsent.update(status=Delivery.Status.FAILED, due_at=None, error=str(error))
    except Exception as error:
        # Only our own messages are stored or logged: other libraries' errors quote addresses and keys.
        reason = str(error) if isinstance(error, ChannelError) else f"Unexpected {type(error).__name__}."
        logger.warning("Delivery %s failed: %s", delivery.pk, reason)
        if delivery.attempts >= _MAX_ATTEMPTS:
            unsent.update(status=Delivery.Status.FAILED, due_at=None, error=reason)
        else:
            due_at = clock() + timedelta(seconds=RETRY_AFTER_S[min(delivery.attempts, len(RETRY_AFTER_S)) - 1])
            unsent.update(status=Delivery.Status.WAITING, due_at=due_at, error=reason)
    else:
        Delivery.objects.filter(pk=delivery.pk).update(
            status=Delivery.Status.SENT, due_at=None, sent_at=clock(), error=""
        )
    live.announce()
