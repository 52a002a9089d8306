"""The loops on which alerts depend. Every role but beat runs them, so alerts go on while any one process lives."""

from collections.abc import Callable
from datetime import datetime

from django.utils import timezone

from alerts import duty, escalation
from alerts.delivery import channel_checks, events, fallback, outbox, sender
from alerts.pictures import media
from cameras.rules import runner
from cameras.status import status_reports
from care.observations import runner as observations
from core import database, supervisor
from fallwatch.integrations import webhooks
from fallwatch.integrations.bridge import Bridge
from fallwatch.server.clock import ClockWatch
from residents.models import Site


def _review_cameras(now: datetime) -> None:
    status_reports.mark_unreported(now)
    status_reports.review(Site.get(), now)


def _write_pulse(now: datetime) -> None:
    database.probe(lambda: sender.write_pulse(now))


def repeat(name: str, step: Callable[[datetime], object], every_s: float) -> None:
    """For a step that takes the time of day."""
    database.repeat(name, lambda: step(timezone.now()), every_s)


def start() -> None:
    """Each has a thread of its own, so that one which fails or waits holds up no other."""
    database.repeat("clock", ClockWatch().step, 1)
    database.repeat("sender", sender.Sender().step, 1, outbox.has_work)
    repeat("pulse", _write_pulse, 1)
    repeat("escalation", escalation.advance, 1)
    repeat("deadlines", escalation.pull_in, 10)
    repeat("duty", duty.check_cover, 2)
    repeat("channel-checks", channel_checks.check_failing, 30)
    repeat("coverage", _review_cameras, 5)
    repeat("night-rules", runner.run, 1)
    repeat("observations", observations.run, 2)
    repeat("room-events", webhooks.follow_rooms, 1)
    repeat("old-events", events.tidy_up, 10)
    database.repeat("home-assistant", Bridge().step, 0.01)
    fallback.start()
    supervisor.repeat("disk", media.mind_reserve, 2)
