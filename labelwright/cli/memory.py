"""Tunes the process for a command that makes and drops data in bulk."""

import ctypes
import gc
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune_for_bulk() -> None:
    # Small objects are made by the million and form no cycles: the collector would rescan them in vain.
    gc.set_threshold(1_000_000)
    if platform.libc_ver()[0] == "glibc":
        # It would give each batch's arrays back to the system, and fault their pages in again for the next.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 150_000_000)
        libc.mallopt(_M_MMAP_THRESHOLD, 32_000_000)
