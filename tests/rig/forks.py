"""Starts `teranga` as a real process that has its imports already: they are most of a start."""

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import suppress

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "teranga.cli.main",
        "teranga.app.worker",
        "teranga.app.web.app",
        "teranga.store.postgres",
        "alembic.command",
        "langchain_openai",
        "openai.resources",
        "uvicorn",
        __name__,
    ]
)


class Fork:
    """As much of `Popen` as the tests use. Its three streams are files."""

    def __init__(self, arguments, environment, folder, streams):
        given = ([*map(str, arguments)], environment, folder, streams)
        self._process = _CONTEXT.Process(target=_run, args=given)
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired("teranga", timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(arguments, environment, folder, streams):
    from teranga.cli.main import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDONLY), number)
    sys.argv, sys.stdin = ["teranga", *arguments], os.fdopen(0)
    main()
