"""Whether the parts that an alert passes through are working."""

from datetime import datetime

from django.db import DatabaseError

from alerts import sending
from cameras.node import node


def faults(now: datetime) -> dict[str, str]:
    """What is wrong with each part; an empty text for one that works."""
    try:
        database, is_sending = "", sending.is_running(now)
    except DatabaseError:
        database, is_sending = "The database cannot be read.", False
    sender = "" if is_sending else "The sender has stopped: alerts are not reaching phones, and will not escalate."
    return {"database": database, "detector": node.scheduler.fault, "sender": sender}
