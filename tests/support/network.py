"""A network of the test's own, so that discovery's multicast reaches nothing else.

A namespace belongs to a thread, and passes to the threads and processes that it starts.
"""

import ctypes
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support import needs

OWN_ADDRESS, CAMERAS = "10.77.0.1", "10.77.1"
_NEW_NETWORK = 0x40000000
_SETUP = f"""link set lo up
link add near type veth peer name far
address add {OWN_ADDRESS}/24 dev near
link set near up
link set far up
route add local {CAMERAS}.0/24 dev lo
"""


@contextmanager
def isolated():
    ip, libc = needs.program("ip"), ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open() as outside:
        if libc.unshare(_NEW_NETWORK):
            needs.missing("needs root, to make a network namespace")
        try:
            subprocess.run([ip, "-batch", "-"], input=_SETUP, text=True, check=True)
            yield
        finally:
            assert not libc.setns(outside.fileno(), _NEW_NETWORK)
