"""Calls more and more people until one of them answers. Every deadline is a column on the incident."""

import logging
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction

from alerts import audiences, outbox, policies
from alerts.audiences import Recipient
from alerts.models import Delivery, Incident
from alerts.models.incident import Kind, Outcome, State
from alerts.models.policy import Audience
from residents import live
from residents.models import Site, User

logger = logging.getLogger(__name__)

_TECHNICAL_REPEAT_MIN = 30
_DRILL_LASTS_MIN = 10


def _widen(incident: Incident, now: datetime, without: Collection[Recipient]) -> tuple[set[Recipient], int]:
    """Everyone up to the next step that adds someone, and the minutes to wait after telling them."""
    steps = policies.plan_for(incident.resident, incident.room).at(Site.get().is_night(now))
    groups = [audiences.members(step, incident.room, incident.resident) - set(without) for step in steps]
    before: set[Recipient] = set().union(*groups[: incident.steps_called])
    told = set(before)
    for index in range(incident.steps_called, len(steps)):
        told |= groups[index]
        if told != before and (steps[index].wait_min or index == len(steps) - 1):
            incident.steps_called = index + 1
            return told, steps[index].wait_min or policies.REPEAT_EVERY_MIN
    incident.steps_called = len(steps)
    everyone = audiences.of([Audience.ALL_STAFF, Audience.SHARED_CHANNELS], incident.room)
    return told | (everyone - set(without)), policies.REPEAT_EVERY_MIN


def call(incident: Incident, now: datetime) -> set[Recipient]:
    """One round of calls, and whom it reached out to. The caller holds the incident's row."""
    told: set[Recipient]
    if incident.drill_for:
        shared = audiences.of([Audience.SHARED_CHANNELS] if incident.drill_shared else [], None)
        told, wait_min = {incident.drill_for, *shared}, _DRILL_LASTS_MIN
    elif incident.is_technical:
        groups = [Audience.WING_ON_DUTY, Audience.ADMINISTRATORS, Audience.SHARED_CHANNELS]
        told, wait_min = audiences.of(groups, incident.room), _TECHNICAL_REPEAT_MIN
    else:
        busy = [*incident.on_their_way.filter(role=User.Role.RELATIVE), *filter(None, [incident.help_asked_by])]
        told, wait_min = _widen(incident, now, busy)
    new = {recipient for recipient in told if isinstance(recipient, User)} - set(incident.called.all())
    if new:
        incident.called.add(*new)
        incident.note(now, f"Called {', '.join(sorted(user.name for user in new))}")
    # A rise in risk waits on the board until someone has read it. It is no reason to wake the whole home.
    incident.calling = True
    incident.next_due_at = None if incident.kind == Kind.RISK_RISE else now + timedelta(minutes=wait_min)
    incident.save()
    outbox.post(incident, told, Delivery.Purpose.CALL, now)
    live.announce()
    return told


def _on_deadline(incident: Incident, now: datetime) -> None:
    if incident.kind == Kind.DRILL:
        incident.note(now, "Nobody answered the drill")
        incident.finish(Outcome.DRILL, now)
        incident.save()
        live.announce()
        return
    if not incident.calling:
        incident.note(now, f"Ringing again: {incident.responder} acknowledged, but has not arrived")
        incident.state = State.ATTENDED if incident.attended_at else State.OPEN
    call(incident, now)


def advance(now: datetime) -> None:
    """One round for each overdue incident, however long the server was away: no flood afterwards."""
    overdue = Incident.objects.filter(next_due_at__lte=now).order_by("next_due_at")
    for pk in list(overdue.values_list("pk", flat=True)):
        try:
            with transaction.atomic():
                if incident := overdue.select_for_update().filter(pk=pk).first():
                    _on_deadline(incident, now)
        except Exception:  # One broken incident must not silence the others.
            logger.exception("Incident %s could not be escalated", pk)
