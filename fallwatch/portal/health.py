"""Whether the parts that an alert passes through are working."""

from collections.abc import Sequence
from datetime import datetime

from django.conf import settings
from django.db import Error

from alerts import media_check, sending
from cameras.models import CameraNode
from cameras.node import node
from fallwatch import pinging

DATABASE_AWAY = (
    "The database cannot be reached, so this screen is not showing new alerts. Check on residents in person. "
    "Falls that cameras see meanwhile will alert when it is back."
)
_NO_SENDER = "The sender has stopped: alerts are not reaching phones, and will not escalate."
_NO_WORKER = "The background workers have stopped. Alerts are being sent without them."
_NO_REDIS = "Redis cannot be reached. Alerts go on, up to two seconds slower. Talking to a room does not work."
_NO_NODE = "No camera node is running, so no room is being watched."


def _detector_fault(nodes: Sequence[CameraNode]) -> str:
    if not node.scheduler.fault or any(not each.fault for each in nodes):
        return ""
    return nodes[0].fault if nodes else node.scheduler.fault if node.is_running else _NO_NODE


def faults(now: datetime) -> dict[str, str]:
    """What is wrong with each part; an empty text for one that works."""
    try:
        database, is_sending, nodes = "", sending.is_running(now), list(CameraNode.objects.answering(now))
    except Error:
        database, is_sending, nodes = DATABASE_AWAY, False, []
    sender = "" if is_sending else _NO_WORKER if settings.REDIS_URL else _NO_SENDER
    parts = {"database": database, "detector": _detector_fault(nodes), "sender": sender}
    if settings.REDIS_URL:
        parts["redis"] = _NO_REDIS if pinging.redis_is_away.is_set() else ""
    return parts


def node_warnings(nodes: Sequence[CameraNode], now: datetime, *, for_admin: bool) -> list[str]:
    """What leaves the rooms watched, but needs seeing to."""
    can_cover = any(each.is_answering(now) and not each.fault for each in nodes)
    warnings = [media_check.warning] if for_admin and media_check.warning else []
    for each in nodes:
        if each.is_answering(now) and not each.fault:
            if for_admin and each.notice:
                warnings.append(f"Camera node “{each.name}”: {each.notice}" if each.url else each.notice)
        elif can_cover:
            trouble = "cannot detect" if each.is_answering(now) else "has stopped"
            warnings.append(f"Camera node “{each.name}” {trouble}. The other nodes take over its cameras.")
    return warnings
