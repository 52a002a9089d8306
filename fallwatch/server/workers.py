"""Celery's worker and beat."""

import threading
from contextlib import suppress

from celery.beat import Scheduler, Service
from celery.worker import WorkController
from kombu.exceptions import OperationalError

from alerts.tasks import sweep
from fallwatch.celery import app

# Threads are made only as needed. There are enough that several dead channels still leave some free.
_SENDERS = 64


def worker() -> WorkController:
    app.loader.import_default_modules()
    return WorkController(
        app=app,
        pool_cls="threads",
        concurrency=_SENDERS,
        # Polling, as with the broker in memory. Celery's event loop is meant for its pool of processes.
        use_eventloop=False,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )


def beat() -> Service:
    app.loader.import_default_modules()
    return Service(app, scheduler_cls=Scheduler)


def start() -> None:
    """Both, as threads."""
    threading.Thread(target=worker().start, name="celery-worker", daemon=True).start()
    with suppress(OperationalError):
        sweep.delay()  # Beat would wait out its first interval.
    threading.Thread(target=beat().start, name="celery-beat", daemon=True).start()
