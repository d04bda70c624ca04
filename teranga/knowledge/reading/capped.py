"""Runs a reader in a process of its own, so that no file can exhaust or crash the caller."""

import pickle
import resource
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar

from teranga.knowledge.reading.decoding import UnreadableError

MAX_MEMORY_BYTES = 280 * 1024 * 1024
MAX_CPU_SECONDS = 30

T = TypeVar("T")


def capped(read: Callable[[bytes], T], data: bytes) -> T:
    """`read` must be a module's own function, as it is sent by name."""
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    done = subprocess.run(  # noqa: S603
        command, input=pickle.dumps((read, data)), capture_output=True, check=False
    )
    if done.returncode:
        raise UnreadableError("too_costly")
    result: T | UnreadableError = pickle.loads(done.stdout)  # noqa: S301 - from `serve`
    if isinstance(result, UnreadableError):
        raise result
    return result


def serve() -> None:
    read, data = pickle.load(sys.stdin.buffer)  # noqa: S301 - from `capped`
    if sys.platform == "linux":  # macOS refuses this limit
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        result = read(data)
    except UnreadableError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)
