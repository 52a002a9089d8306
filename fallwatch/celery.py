"""The task queue. The broker is in memory: the rows in the database are what must survive."""

from typing import Any

from celery import Celery, signals
from django.db import connections

app = Celery("fallwatch", fixups=[], set_as_current=True)
app.set_default()
app.conf.update(
    broker_url="memory://localhost/",
    broker_transport_options={"polling_interval": 0.05},
    imports=["residents.tasks", "alerts.tasks", "cameras.tasks", "fallwatch.portal.tasks"],
    task_ignore_result=True,
    # With a limit, acknowledgements wait for the worker's two-second poll, and so would the next task.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    beat_schedule={
        name: {"task": name, "schedule": every_s, "options": {"expires": every_s * 5}}
        for name, every_s in {
            "alerts.tasks.sweep": 1,
            "alerts.tasks.expire_media": 600,
            "cameras.tasks.expire_tried_videos": 600,
            "fallwatch.portal.tasks.send_heartbeat": 60,
            "fallwatch.portal.tasks.mind_the_disk": 2,
        }.items()
    },
)


@signals.task_postrun.connect
def _close_connections(task: Any, **_: Any) -> None:
    """Each worker thread would otherwise keep one open."""
    if not task.request.is_eager:
        connections.close_all()
