"""Tasks carry no more than an id, and may safely run twice."""

from celery import shared_task
from django.utils import timezone

from alerts import duty, escalation, media, outbox, sending
from alerts.models import SenderPulse


@shared_task
def deliver(delivery_id: str, attempt: int) -> None:
    if outbox.take_up(delivery_id, attempt, timezone.now()):
        sending.send(delivery_id, timezone.now)
        outbox.dispatch(timezone.now())


@shared_task
def sweep() -> None:
    now = timezone.now()
    escalation.advance(now)
    outbox.dispatch(now)
    duty.check_cover(now)
    SenderPulse.objects.update_or_create(pk=1, defaults={"at": now})


@shared_task
def expire_media() -> None:
    media.expire(timezone.now())
