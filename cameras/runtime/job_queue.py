"""The order in which jobs get the cores."""

import math
from collections import deque
from enum import Enum
from typing import Generic, TypeVar

T = TypeVar("T")


class Priority(Enum):
    """Seconds added to the time of asking. Waiting makes up for them, so no camera starves."""

    SUSPECTED_FALL = 0.0
    CAMERA = 1.0
    STILL_ROOM = 2.5
    BACKGROUND = 30.0

    @property
    def can_wait(self) -> bool:
        return self.value > Priority.CAMERA.value


class JobQueue(Generic[T]):
    """However long the queue, suspected falls get at least every other turn."""

    def __init__(self) -> None:
        self._queues: dict[Priority, deque[tuple[float, T]]] = {priority: deque() for priority in Priority}
        self._passed_over = False

    def __bool__(self) -> bool:
        return any(self._queues.values())

    def add(self, job: T, priority: Priority, now_s: float) -> None:
        self._queues[priority].append((now_s + priority.value, job))

    def longest_wait_s(self, priority: Priority, now_s: float) -> float:
        queue = self._queues[priority]
        return now_s + priority.value - queue[0][0] if queue else 0.0

    def take(self, due_by_s: float = math.inf) -> T | None:
        """A job that can wait is left, unless its time has come by `due_by_s`."""
        queued = ((priority, queue[0][0]) for priority, queue in self._queues.items() if queue)
        waiting = [priority for priority, due_s in queued if not priority.can_wait or due_s <= due_by_s]
        if not waiting:
            return None
        chosen = min(waiting, key=lambda priority: self._queues[priority][0][0])
        if self._passed_over:
            chosen = Priority.SUSPECTED_FALL
        self._passed_over = Priority.SUSPECTED_FALL in waiting and chosen is not Priority.SUSPECTED_FALL
        return self._queues[chosen].popleft()[1]
