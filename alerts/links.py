"""The link in a message, which answers its alert without signing in."""

from datetime import timedelta

from django.core import signing
from django.urls import reverse

from alerts.models import Delivery

LIFETIME = timedelta(hours=2)
_SALT = "alerts.answer"


def path_for(delivery: Delivery) -> str:
    return reverse("answer", args=[signing.TimestampSigner(salt=_SALT, sep="~").sign(delivery.pk.hex)])


def delivery_for(token: str) -> Delivery | None:
    try:
        pk = signing.TimestampSigner(salt=_SALT, sep="~").unsign(token, max_age=LIFETIME)
    except signing.BadSignature:
        return None
    return Delivery.objects.filter(pk=pk, contact__isnull=False).first()
