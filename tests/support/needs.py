"""What some tests need from the machine. In CI, going without is a failure."""

import itertools
import os
import random
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

_DATA = Path(os.environ.get("FALLWATCH_RESEARCH_DATA") or Path(__file__).parents[3] / "shared" / "data")
FAST = os.environ.get("FALLWATCH_TEST_FAST") == "1"
_port_numbers = itertools.count(random.randrange(1000))


def missing(why):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def whole_run(what):
    """Leaves the calling test out of `scripts/test --fast`."""
    if FAST:
        pytest.skip(f"needs {what}")


def research(name):
    whole_run("the research data")
    if not (_DATA / name).exists():
        missing(f"needs the research data ({name}); name its folder in FALLWATCH_RESEARCH_DATA")
    return _DATA / name


def program(name):
    whole_run("another program")
    return shutil.which(name) or missing(f"needs {name} on PATH")


def gstreamer_python():
    python = program("/usr/bin/python3")
    check = subprocess.run([python, "-c", "import gi; gi.require_version('GstRtspServer', '1.0')"], capture_output=True)
    return missing("needs GStreamer's RTSP server and its Python bindings") if check.returncode else python


def free_port():
    """Below the range that the system hands out, and from a block that no other pytest worker uses."""
    block = 12_000 + 1000 * (int(os.environ.get("PYTEST_XDIST_WORKER", f"gw{2 + os.getpid() % 18}")[2:]) % 20)
    for _ in range(1000):
        port = block + next(_port_numbers) % 1000
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("No port is free")


def wait_for(condition, seconds=30, every_s=0.1):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"not true within {seconds} s"
        time.sleep(every_s)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
