"""Deliveries as rows: written with their incident, then leased to the queue until a channel takes them."""

from collections import Counter
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from celery import signature
from celery.canvas import Signature
from django.db import connections, transaction
from django.db.models import F, Q
from django.utils import timezone
from kombu.exceptions import OperationalError

from alerts import sending
from alerts.audiences import Recipient
from alerts.models import Contact, Delivery, Incident
from residents import locks
from residents.models import User

LEASE = timedelta(seconds=45)
# A task that was lost with Redis or a worker is queued again after this.
_TAKEN_UP_WITHIN = timedelta(seconds=10)
_SENDERS_PER_LANE = 4
_MAIL_REPEATS_AFTER = timedelta(minutes=15)
_OWN_SENDERS = 32
_own_senders: list[ThreadPoolExecutor] = []


def _lane(contact: Contact) -> str:
    if contact.channel == Contact.Channel.EMAIL:
        return "email"
    if contact.channel == Contact.Channel.PUSH:
        return f"push {urlsplit(contact.address).netloc}"
    return f"contact {contact.pk}"


def post(incident: Incident, recipients: Collection[Recipient], purpose: Delivery.Purpose, now: datetime) -> None:
    users = [r.pk for r in recipients if isinstance(r, User)]
    shared = [r.pk for r in recipients if isinstance(r, Contact)]
    contacts = Contact.objects.usable().filter(Q(user__in=users) | Q(pk__in=shared))
    earlier = incident.deliveries.filter(purpose=purpose, contact__isnull=False)
    if purpose == Delivery.Purpose.CALL:
        # Phones ring at every round. Inboxes would only fill, so they hear again only when there is news.
        since = max(filter(None, [now - _MAIL_REPEATS_AFTER, incident.acknowledged_at, incident.attended_at]))
        mailed = earlier.filter(lane="email", sent_at__gt=since)
        contacts = contacts.exclude(pk__in=mailed.values("contact"))
    # A message that is still waiting is hurried along instead of doubled: its text is written when it goes.
    unsent = earlier.filter(contact__in=contacts, due_at__isnull=False)
    unsent.filter(status=Delivery.Status.WAITING).update(due_at=now)
    Delivery.objects.bulk_create(
        Delivery(
            incident=incident, contact=c, recipient=str(c), purpose=purpose, lane=_lane(c), created_at=now, due_at=now
        )
        for c in contacts.exclude(pk__in=unsent.values("contact")).select_related("user")
    )
    transaction.on_commit(lambda: dispatch(timezone.now()), robust=True)


def drop_calls(incident: Incident) -> None:
    waiting = incident.deliveries.filter(purpose=Delivery.Purpose.CALL, status=Delivery.Status.WAITING)
    # A webhook feeds another system's records, which should hear of the incident even if it is late.
    waiting.exclude(contact__channel=Contact.Channel.WEBHOOK).update(status=Delivery.Status.DROPPED, due_at=None)


def dispatch(now: datetime) -> None:
    """Queues what is due, calls first. That includes deliveries whose sender died with the lease."""
    leased = []
    with transaction.atomic():
        locks.hold("dispatch")
        in_flight = Delivery.objects.filter(status=Delivery.Status.SENDING, due_at__gt=now)
        busy = Counter(in_flight.values_list("lane", flat=True))
        due = Delivery.objects.filter(due_at__lte=now)
        # A row that another transaction is changing is left for the next sweep.
        rows = due.select_for_update(skip_locked=True).order_by("attempts", "due_at")
        for row in sorted(rows.only("lane", "purpose", "attempts"), key=lambda r: r.purpose != Delivery.Purpose.CALL):
            if busy[row.lane] < _SENDERS_PER_LANE:
                busy[row.lane] += 1
                leased.append(signature("alerts.tasks.deliver", (str(row.pk), row.attempts + 1)))
                due.filter(pk=row.pk).update(
                    status=Delivery.Status.SENDING, due_at=now + _TAKEN_UP_WITHIN, attempts=F("attempts") + 1
                )
    if leased:
        _hand_over(leased, now)


def keep_own_senders() -> None:
    """For a process that is to send alerts itself whenever the queue does not."""
    _own_senders[:] = [ThreadPoolExecutor(_OWN_SENDERS, "sender")]


def _hand_over(tasks: list["Signature[None]"], now: datetime) -> None:
    try:
        if not _own_senders or sending.is_running(now):
            while tasks:
                tasks[0].delay()
                del tasks[0]
    except OperationalError:
        if not _own_senders:
            raise
    for task in tasks:
        _own_senders[0].submit(_send_here, task)


def _send_here(task: "Signature[None]") -> None:
    try:
        task.apply()
    finally:
        connections.close_all()


def take_up(delivery_id: str, attempt: int, now: datetime) -> bool:
    """False for a task that lay in the queue so long that another has replaced it."""
    leased = Delivery.objects.filter(pk=delivery_id, status=Delivery.Status.SENDING, attempts=attempt)
    return bool(leased.update(due_at=now + LEASE))


def release_leases(now: datetime) -> None:
    """When the only process starts, whatever was being sent died with the last one."""
    Delivery.objects.filter(status=Delivery.Status.SENDING).update(status=Delivery.Status.WAITING, due_at=now)
