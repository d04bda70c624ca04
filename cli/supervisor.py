"""Runs child processes, restarts one that dies, and stops them all."""

import ctypes
import logging
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from cli.errors import WRONG_SETTING

_PR_SET_PDEATHSIG = 1
_HEALTHY_AFTER_SECONDS = 10

log = logging.getLogger(__name__)


def teranga_command(*arguments: str) -> list[str]:
    # -P keeps the current folder off the import path: it may have a `config` of its own.
    return [sys.executable, "-P", "-m", "cli", *arguments]


def _die_with_parent() -> None:
    """Otherwise a killed `up` would leave a Redis behind, writing to the next one's files."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


@dataclass
class Child:
    name: str
    command: list[str]
    environment: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        self._pause = 0.0
        self._restart_at: float | None = None
        self._start()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        self.process = subprocess.Popen(  # noqa: S603
            self.command,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            # Ctrl-C reaches only the parent, which stops Redis after those that need it.
            process_group=0,
            preexec_fn=_die_with_parent,  # noqa: PLW1509 - the parent has no other thread
        )

    def keep_alive(self) -> None:
        code, now = self.process.poll(), time.monotonic()
        if code == WRONG_SETTING:  # the child has said which, and no restart mends it
            raise SystemExit(code)
        if code is None:
            return
        if self._restart_at is None:
            lasted = now - self._started_at > _HEALTHY_AFTER_SECONDS
            self._pause = 0 if lasted else min(2 * self._pause + 0.1, 5)
            self._restart_at = now + self._pause
            log.warning("a process died and is restarted", extra={"child": self.name, "code": code})
        if now >= self._restart_at:
            self._restart_at = None
            self._start()


def stop(children: list[Child], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for child in children:
        child.process.terminate()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(max(0, deadline - time.monotonic()))
        child.process.kill()
        child.process.wait()
