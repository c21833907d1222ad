"""Keeps glibc's heap from creeping. Elsewhere these do nothing.

Requests of mixed sizes fragment the arena that glibc gives each thread, and it returns only the
top of an arena to the system. Left alone, a worker grew by half over a few hundred requests.
"""

import ctypes
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def share_one_arena() -> None:
    """Call it before any thread starts, and `return_free_memory` every second or so after it."""
    if glibc := _glibc():
        glibc.mallopt(_M_ARENA_MAX, 1)
        # In between, keep what one large request frees for the next: fresh pages are slow.
        glibc.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        glibc.mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)


def return_free_memory() -> None:
    if glibc := _glibc():
        glibc.malloc_trim(0)


@cache
def _glibc() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libc.so.6")
    except OSError:
        return None
