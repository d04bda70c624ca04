"""What a process of many mostly waiting threads asks of Python and of the system."""

import ctypes
import gc
import os
import sys
from contextlib import suppress

from teranga.knowledge.free_memory import return_free_memory

_M_ARENA_MAX = -8


def tune_process() -> None:
    """Call it once all is loaded and before the slots start, which inherit it."""
    gc.freeze()  # what was loaded so far lives for ever, and need not be scanned again
    return_free_memory()
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)  # else glibc gives threads heaps of their own
    # Each hand-over of Python's lock empties the processor's caches. With these two, a slot keeps
    # the lock until it really waits, and one that wakes does not push the running one aside.
    sys.setswitchinterval(0.05)
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    os.nice(5)  # a provider gives up on a slow webhook, whereas a turn can wait
