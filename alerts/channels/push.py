"""Web Push."""

import base64
import json
import re
from fnmatch import fnmatch
from urllib.parse import urlsplit

import requests
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.conf import settings
from py_vapid import Vapid

from alerts.channels.base import TIMEOUT_S, ChannelError, LapsedError, Message, unreachable
from alerts.models import Contact
from residents.models import Site

_KEEP_TRYING_S = 3600


def _vapid() -> Vapid:
    return Vapid.from_string(settings.PUSH_KEY)


def public_key() -> str:
    point = _vapid().public_key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return base64.urlsafe_b64encode(point).decode().rstrip("=")


def is_push_service(endpoint: str) -> bool:
    """Any user's browser names the endpoint, so the server must not call just any address."""
    try:
        parts = urlsplit(endpoint)
    except ValueError:
        return False
    if not re.fullmatch(r"[a-z0-9.-]+(:\d+)?", parts.netloc):
        return False
    return any(fnmatch(f"{parts.scheme}://{parts.netloc}", pattern) for pattern in settings.PUSH_SERVICES)


def are_keys(p256dh: str, auth: str) -> bool:
    try:
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), base64.urlsafe_b64decode(p256dh + "=="))
        return len(base64.urlsafe_b64decode(auth + "==")) == 16
    except ValueError:
        return False


def _operator(site: Site) -> str:
    """Push services want a way to contact the sender, and Apple refuses localhost."""
    return f"mailto:{site.smtp_sender or 'fallwatch@example.org'}"


def send(contact: Contact, message: Message, site: Site) -> None:
    from pywebpush import WebPushException, webpush

    payload = {
        "title": message.title,
        "body": message.body,
        "tag": str(message.incident.pk),
        "path": message.path,
        "action": message.action,
        "urgent": message.urgent,
    }
    try:
        webpush(
            {"endpoint": contact.address, "keys": json.loads(contact.secret)},
            json.dumps(payload),
            vapid_private_key=_vapid(),
            vapid_claims={"sub": _operator(site)},
            ttl=_KEEP_TRYING_S,
            timeout=TIMEOUT_S,
            # With a topic, a phone that was offline gets only the newest message about each incident.
            headers={"Urgency": "high" if message.urgent else "normal", "Topic": message.incident.pk.hex},
        )
    except WebPushException as error:
        status = error.response.status_code if error.response is not None else None
        if status in (404, 410):
            raise LapsedError("Push has lapsed on this device.") from error
        raise ChannelError(f"The push service answered {status}.") from error
    except requests.RequestException as error:
        raise unreachable("The push service", error) from error
