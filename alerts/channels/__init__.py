"""The ways out of the building. Each takes a message, or raises ChannelError."""

from collections.abc import Callable

from alerts.channels import apprise, email, push, webhook
from alerts.channels.base import Message
from alerts.models import Contact
from residents.models import Site

SENDERS: dict[str, Callable[[Contact, Message, Site], None]] = {
    Contact.Channel.APPRISE: apprise.send,
    Contact.Channel.EMAIL: email.send,
    Contact.Channel.PUSH: push.send,
    Contact.Channel.WEBHOOK: webhook.send,
}
