"""Gives the system back the memory that loading and indexing no longer need."""

import ctypes
from contextlib import suppress


def return_free_memory() -> None:
    """Loading the vocabulary leaves 20 MB of scraps, which glibc would keep."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
