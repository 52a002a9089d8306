"""Quiet messages that are no alert, such as the morning's. They are not stored, and their caller tries again."""

import logging
import uuid
from collections.abc import Callable
from dataclasses import dataclass

from alerts.channels.base import Message
from alerts.delivery import attempts, message_text, outbox
from alerts.models import Contact
from alerts.models.delivery import Way
from residents.models import Site, User

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reminder:
    title: str
    body: str
    anonymous: str
    """The body for a channel that may not say whom it is about."""
    path: str = "/"


def _is_taken(contact: Contact, word: Callable[[], Reminder], site: Site) -> bool:
    with message_text.in_language_of(contact, site):
        reminder = word()
    body = reminder.body if message_text.may_name(contact) else reminder.anonymous
    message = Message(
        str(uuid.uuid4()), None, None, reminder.title, body, reminder.path, "", urgent=False, picture=None
    )
    try:
        attempts.hand_over(contact, message, site)
    except Exception as error:
        logger.warning("A reminder was not sent: %s", attempts.explain(error))
        return False
    return True


def send(users: list[User], word: Callable[[], Reminder], site: Site) -> bool:
    """`word` is called in each one's language. False if it is worth trying again, because every channel failed."""
    contacts = outbox.contacts_of(users).exclude(channel=Contact.Channel.WEBHOOK).exclude(way=Way.CALL)
    taken = [_is_taken(contact, word, site) for contact in contacts]
    return any(taken) or not taken
