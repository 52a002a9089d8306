"""JSON, signed as Standard Webhooks are."""

import base64
import hmac
import json
import secrets
import time

import requests

from alerts import phrases
from alerts.channels.base import TIMEOUT_S, ChannelError, Message, request_failed
from alerts.models import Contact
from residents.models import Site

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def _payload(message: Message, site: Site) -> dict[str, object]:
    incident, resident = message.incident, message.resident
    assert incident
    data: dict[str, object] = {
        "incident": str(incident.pk),
        "kind": incident.kind,
        "state": incident.state,
        "only_notifies": incident.only_notifies,
        "room": incident.room.name if incident.room else None,
        "down_at": incident.down_at.isoformat(),
        "title": message.title,
        "body": message.body,
        "link": site.link(message.path),
    }
    if resident:
        data["resident"] = resident.name
    if message.picture:
        data["snapshot_jpeg_base64"] = base64.b64encode(message.picture).decode()
    return data


def send(contact: Contact, message: Message, site: Site) -> None:
    post(contact, message.id, _payload(message, site))


def post(contact: Contact, message_id: str, data: dict[str, object]) -> None:
    body, timestamp = json.dumps(data).encode(), str(int(time.time()))
    key = base64.b64decode(contact.secret.removeprefix(_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        with requests.post(
            contact.address, body, headers=headers, timeout=TIMEOUT_S, allow_redirects=False, stream=True
        ) as response:
            status = response.status_code
    except requests.RequestException as error:
        raise request_failed(
            error,
            timed_out=phrases.webhook_timed_out(),
            untrusted=phrases.webhook_untrusted(),
            unreachable=phrases.webhook_unreachable(),
        ) from error
    if not 200 <= status < 300:
        raise ChannelError(phrases.webhook_refused(status))
