"""Work that a node repeats on a thread of its own, whatever goes wrong."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import connections

logger = logging.getLogger(__name__)


def start(name: str, step: Callable[[], None], every_s: float, failure: str, *, first_after_s: float = 0.0) -> None:
    def repeat() -> None:
        time.sleep(first_after_s)
        while True:
            try:
                step()
            except Exception:
                logger.exception(failure)
            finally:
                connections.close_all()
            time.sleep(every_s)

    threading.Thread(target=repeat, name=name, daemon=True).start()
