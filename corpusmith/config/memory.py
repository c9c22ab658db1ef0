"""Settings for a process through which pages pass by the thousand."""

import ctypes
import gc
import sys
from contextlib import suppress

_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


def expect_many_pages() -> None:
    gc.set_threshold(20_000)  # Pages and rows form no cycles.
    # glibc would hand each page's buffers back to the kernel, and fault them in again for the next.
    if sys.platform == "linux":
        with suppress(AttributeError):  # Another C library.
            ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 8 << 20)
            ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 16 << 20)
