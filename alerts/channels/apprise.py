"""SMS, phone calls, ntfy, MQTT and the rest. Apprise is imported on first use: it is large."""

from typing import Any

from alerts.channels.base import ChannelError, Message
from alerts.models import Contact
from residents.models import Site


def _service(address: str) -> Any:
    import apprise

    # With no icon addresses, so that receiving apps fetch nothing from a third party.
    asset = apprise.AppriseAsset(app_id="Fallwatch", image_url_mask="", image_url_logo="", async_mode=False)
    return apprise.Apprise.instantiate(address, asset=asset)


def understands(address: str) -> bool:
    return _service(address) is not None


def send(contact: Contact, message: Message, site: Site) -> None:
    import apprise
    from apprise.attachment.memory import AttachMemory

    service = _service(contact.address)
    if service is None:
        raise ChannelError("The address is not one that Apprise knows.")
    picture = None
    if message.picture and service.attachment_support:
        picture = AttachMemory(content=message.picture, name="snapshot.jpg", mimetype="image/jpeg")
    sent = apprise.Apprise(service).notify(
        message.text(site),
        message.title,
        apprise.NotifyType.FAILURE if message.urgent else apprise.NotifyType.INFO,
        body_format=apprise.NotifyFormat.TEXT,
        attach=picture,
    )
    if not sent:
        raise ChannelError(f"{service.service_name} did not take the message. Check the address.")
