"""Reads a file in a child process, which is stopped if it takes too much memory or time.

The server that takes uploads also sends the alerts, so no file may slow it down or use up its memory.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator
from contextlib import closing, suppress
from typing import IO, Any

import psutil

from core.translation import child_environment, gettext_noop
from core.translation import gettext as _
from sheets.errors import SheetError

MAX_MEMORY_BYTES = 600_000_000
_BASE_CPU_S, _CPU_S_A_MEGABYTE = 15, 120
_SMALL_FILE_CPU_S = 20
_WALL_S_A_CPU_S = 10
_CHECK_EVERY_S = 0.05
_JOB_VARIABLE = "FALLWATCH_IMPORT_JOB"
_TOO_BIG = gettext_noop("The file needs too much memory to read. Split it up, or save it again as CSV.")
_TOO_SLOW = gettext_noop("The file takes too long to read. Split it up, or save it again as CSV.")


def command(module: str) -> list[str]:
    """The command that runs a module as a program. -P keeps the current folder off its import path."""
    return [sys.executable, "-P", "-m", module]


def cpu_allowance_s(size_bytes: int) -> float:
    """Many times what an honest file of this size needs, even when it is compressed and the computer is slow."""
    return _BASE_CPU_S + _CPU_S_A_MEGABYTE * size_bytes / 1e6


class _Watchdog(threading.Thread):
    """Watches from outside, since macOS and Windows have no limit that a process can put on its own memory."""

    def __init__(self, child: "subprocess.Popen[bytes]", cpu_s: float) -> None:
        super().__init__(name="file-reader-watchdog", daemon=True)
        self._child, self._cpu_s = child, cpu_s
        self.finished = threading.Event()
        self.objection = ""

    def run(self) -> None:
        deadline_s = time.monotonic() + self._cpu_s * _WALL_S_A_CPU_S
        with suppress(psutil.NoSuchProcess):
            child = psutil.Process(self._child.pid)
            # On Windows, a virtual environment's python.exe only starts the real one.
            while not self.objection and not self.finished.wait(_CHECK_EVERY_S):
                family = [child, *(child.children() if os.name == "nt" else ())]
                if sum(one.memory_info().rss for one in family) > MAX_MEMORY_BYTES:
                    self.objection = _TOO_BIG
                elif sum(sum(one.cpu_times()[:2]) for one in family) > self._cpu_s or time.monotonic() > deadline_s:
                    self.objection = _TOO_SLOW
        if self.objection:
            self._child.kill()


def run(module: str, file: IO[bytes], job: dict[str, Any], cpu_s: float) -> Generator[tuple[str, Any], None, None]:
    """Runs a module with the file as its input, in the active language, and yields what it passes to `say`.

    Closing the generator stops the child.
    """
    environment = os.environ | child_environment() | {_JOB_VARIABLE: json.dumps(job), "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(command(module), stdin=file, stdout=subprocess.PIPE, env=environment) as child:
        watchdog = _Watchdog(child, cpu_s)
        watchdog.start()
        try:
            for line in child.stdout or ():
                if line.endswith(b"\n"):
                    yield tuple(json.loads(line))
        finally:
            watchdog.finished.set()
            watchdog.join()
            child.kill()
    if watchdog.objection:
        raise SheetError(_(watchdog.objection))


def answer(module: str, data: bytes, job: dict[str, Any]) -> Any:
    """For a small file, whose reader says one thing."""
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        with closing(run(module, file, job, _SMALL_FILE_CPU_S)) as messages:
            for _what, found in messages:
                return found
    raise SheetError(_("The file could not be read. Save it again as CSV."))


def job() -> dict[str, Any]:
    """In the child: what `run` was given."""
    return dict(json.loads(os.environ[_JOB_VARIABLE]))


def say(what: str, content: object) -> None:
    """In the child: sends a message to `run`."""
    print(json.dumps([what, content], default=str), flush=True)
