"""The task queue. It may lose anything: the rows in the database are what must survive."""

from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.db import connections

from fallwatch.services import REDIS_TIMEOUTS

app = Celery("fallwatch", fixups=[], set_as_current=True)
app.set_default()
app.conf.update(
    imports=[
        "residents.tasks",
        "alerts.tasks",
        "cameras.tasks",
        "cameras.learning.tasks",
        "risk.tasks",
        "fallwatch.portal.tasks",
    ],
    broker_connection_max_retries=None,
    task_publish_retry=False,
    worker_hijack_root_logger=False,
    task_ignore_result=True,
    # With a limit, acknowledgements wait for the worker's two-second poll, and so would the next task.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    beat_schedule={
        name: {"task": name, "schedule": every_s, "options": {"expires": every_s * 5}}
        for name, every_s in {
            "alerts.tasks.sweep": 1,
            "alerts.tasks.expire_media": 600,
            "cameras.tasks.supervise": 5,
            "cameras.learning.tasks.review": 30,
            "cameras.tasks.expire_tried_videos": 600,
            "risk.tasks.score": 30,
            "risk.tasks.mind_imports": 30,
            "risk.tasks.retrain": 3600,
            "fallwatch.portal.tasks.send_heartbeat": 60,
            "fallwatch.portal.tasks.clear_sessions": 86400,
            "fallwatch.portal.tasks.mind_the_disk": 2,
        }.items()
    },
)


@app.add_defaults
def _broker() -> dict[str, Any]:
    if settings.REDIS_URL:
        # No second try: whoever raises an alert must not wait for a dead Redis, and the sweep queues it again.
        return {"broker_url": settings.REDIS_URL, "broker_transport_options": {**REDIS_TIMEOUTS, "max_retries": 0}}
    return {"broker_url": "memory://localhost/", "broker_transport_options": {"polling_interval": 0.05}}


@signals.task_postrun.connect
def _close_connections(task: Any, **_: Any) -> None:
    """Each worker thread would otherwise keep one open."""
    if not task.request.is_eager:
        connections.close_all()
