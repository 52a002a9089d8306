"""Keeps a long-running server's memory flat on Linux.

glibc gives threads their own heaps and holds on to what they free. With a thread for each request and
each stream, and frames of a megabyte, that grows by megabytes a minute.
"""

import ctypes
import platform

from core import supervisor

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_REUSED_BYTES = 32_000_000
_TRIM_EVERY_S = 20


def keep_flat() -> None:
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_ARENA_MAX, 2)
    # Each frame would otherwise get fresh pages from the system, which costs a tenth of a core with many cameras.
    libc.mallopt(_M_MMAP_THRESHOLD, _REUSED_BYTES)
    libc.mallopt(_M_TRIM_THRESHOLD, 2 * _REUSED_BYTES)
    supervisor.repeat("memory", lambda: libc.malloc_trim(0), _TRIM_EVERY_S)
