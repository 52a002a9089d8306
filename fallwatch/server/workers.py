"""Celery's worker and beat, as threads."""

import threading

from celery.beat import Scheduler, Service
from celery.worker import WorkController

from alerts.tasks import sweep
from fallwatch.celery import app

# Threads are made only as needed. There are enough that several dead channels still leave some free.
_SENDERS = 64


def start() -> None:
    app.loader.import_default_modules()
    worker = WorkController(
        app=app,
        pool_cls="threads",
        concurrency=_SENDERS,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
    sweep.delay()  # Beat would wait out its first interval.
    threading.Thread(target=worker.start, name="celery-worker", daemon=True).start()
    threading.Thread(target=Service(app, scheduler_cls=Scheduler).start, name="celery-beat", daemon=True).start()
