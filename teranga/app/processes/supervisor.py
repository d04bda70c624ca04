"""Runs child processes, restarts one that dies, and stops them all."""

import ctypes
import logging
import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from multiprocessing.context import ForkProcess
from typing import Protocol

from setproctitle import setproctitle

from teranga.app.errors import FAILED, WRONG_SETTING, CommandError, explained

_PR_SET_PDEATHSIG = 1
_HEALTHY_AFTER_SECONDS = 30
_STARTS_TRIED = 5

log = logging.getLogger(__name__)


def teranga_command(*arguments: str) -> list[str]:
    # -P keeps the current folder off the import path: it may have a `config` of its own.
    return [sys.executable, "-P", "-m", "teranga.cli", *arguments]


def _die_with_parent() -> None:
    """Otherwise a killed `up` would leave a Redis behind, writing to the next one's files."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


class Process(Protocol):
    def poll(self) -> int | None: ...

    def terminate(self) -> None: ...

    def kill(self) -> None: ...


def spawn(command: list[str], environment: Mapping[str, str] | None = None) -> Process:
    return subprocess.Popen(  # noqa: S603
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        # Ctrl-C reaches only the parent, which stops Redis after those that need it.
        process_group=0,
        preexec_fn=_die_with_parent,  # noqa: PLW1509 - the parent has no other thread
    )


class Fork(ForkProcess):
    """Shares all that its parent has loaded, which must include no thread and no connection."""

    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__()
        self._work = work
        self.start()

    def run(self) -> None:
        _die_with_parent()
        self._work()

    def poll(self) -> int | None:
        return self.exitcode


def fork_as(name: str, work: Callable[[], None]) -> Process:
    """Run a command as `spawn` would, but in this process's memory."""

    def run() -> None:
        os.setpgid(0, 0)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        setproctitle(f"teranga {name}")
        with explained():
            work()

    return Fork(run)


@dataclass
class Child:
    name: str
    start: Callable[[], Process]
    # The exit codes that no restart mends. Teranga's own processes give them only as they start.
    fatal: tuple[int, ...] = (FAILED, WRONG_SETTING)

    def __post_init__(self) -> None:
        self._pause = 0.0
        self._starts_left = float(_STARTS_TRIED)
        self._restart_at: float | None = None
        self._start()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        self.process = self.start()

    def keep_alive(self) -> None:
        code, now = self.process.poll(), time.monotonic()
        if code in self.fatal:  # it has said why
            print(f"teranga: {self.name} cannot start", file=sys.stderr)  # noqa: T201
            raise SystemExit(code)
        if code is None:
            return
        if self._restart_at is None:
            lasted = now - self._started_at > _HEALTHY_AFTER_SECONDS
            crashed = -code not in {0, signal.SIGKILL, signal.SIGTERM}
            self._starts_left = math.inf if lasted else self._starts_left - crashed
            if not self._starts_left:
                cause = signal.Signals(-code).name if code < 0 else f"exit code {code}"
                raise CommandError(f"{self.name} cannot start: it dies each time ({cause})")
            self._pause = 0 if lasted else min(2 * self._pause + 0.1, 5)
            self._restart_at = now + self._pause
            log.warning("a process died and is restarted", extra={"child": self.name, "code": code})
        if now >= self._restart_at:
            self._restart_at = None
            self._start()


def watch(children: list[Child], until: Callable[[], object]) -> None:
    """Keep every child alive until the condition holds."""
    while not until():
        for child in children:
            child.keep_alive()
        time.sleep(0.05)


def stop(children: list[Child], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for child in children:
        child.process.terminate()
    for child in children:
        while child.process.poll() is None:
            if time.monotonic() > deadline:
                child.process.kill()
            time.sleep(0.01)


def stop_signal() -> threading.Event:
    """Set by SIGINT or SIGTERM."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    return stopping
