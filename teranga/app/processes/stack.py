"""Redis, the web process and the workers, run together."""

import errno
import socket
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from filelock import FileLock, Timeout
from redis import RedisError

from teranga.app.errors import CommandError
from teranga.app.parts import Parts
from teranga.app.processes.embedded_redis import embedded_url, server_command, socket_path
from teranga.app.processes.supervisor import Child, Process, spawn, stop, watch

_REDIS_START_SECONDS = 60


@dataclass(frozen=True)
class Stack:
    children: list[Child]

    def watch(self, until: Callable[[], object]) -> None:
        watch(self.children, until)


def redis_answers(parts: Parts) -> bool:
    with suppress(RedisError):
        return bool(parts.redis.ping())
    return False


@contextmanager
def embedded_redis(parts: Parts) -> Iterator[list[Child]]:
    """Run the embedded Redis, unless `REDIS_URL` names another."""
    if parts.settings.redis_url:
        yield []
        return
    with ExitStack() as cleanup:
        try:
            cleanup.enter_context(FileLock(parts.data_dir / "up.lock", timeout=0))
        except Timeout:
            raise CommandError("`teranga up` is already running on this data folder") from None
        server = _server_lock(parts)
        if not _acquired(server):
            print("Waiting for a backup, restore or erasure to end…", file=sys.stderr)  # noqa: T201
            server.acquire()
        cleanup.callback(server.release)
        with suppress(RedisError):
            parts.redis.shutdown()  # one that outlived a killed `up`
        yield [cleanup.enter_context(_server(parts))]


@contextmanager
def borrowed_redis(parts: Parts) -> Iterator[None]:
    """Have the embedded Redis answer: the one that runs, or else one started for the while."""
    server, deadline = _server_lock(parts), time.monotonic() + _REDIS_START_SECONDS
    with ExitStack() as cleanup:
        while is_embedded(parts) and not redis_answers(parts):
            # One that listens without answering is loading its file, or busy.
            if not _is_listening(parts) and _acquired(server):
                cleanup.callback(server.release)
                cleanup.enter_context(_server(parts))
                break
            if time.monotonic() > deadline:
                raise CommandError(f"Redis does not answer: see {parts.data_dir}/redis/redis.log")
            time.sleep(0.05)
        yield


def is_embedded(parts: Parts) -> bool:
    return parts.redis_url == embedded_url(parts.data_dir)


def _server_lock(parts: Parts) -> FileLock:
    """Held by whoever runs the embedded Redis: two would write to the same files."""
    return FileLock(parts.data_dir / "redis.lock")


def _acquired(lock: FileLock) -> bool:
    with suppress(Timeout):
        return bool(lock.acquire(timeout=0))
    return False


def _is_listening(parts: Parts) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        failure = probe.connect_ex(str(socket_path(parts.data_dir)))
    return failure not in {errno.ENOENT, errno.ECONNREFUSED}


@contextmanager
def _server(parts: Parts) -> Iterator[Child]:
    redis = Child("redis", partial(spawn, server_command(parts.data_dir)), fatal=())
    try:
        deadline = time.monotonic() + _REDIS_START_SECONDS
        while not redis_answers(parts):
            if redis.process.poll() is not None or time.monotonic() > deadline:
                raise CommandError(f"Redis did not start: see {parts.data_dir}/redis/redis.log")
            time.sleep(0.02)
        yield redis
    finally:
        stop([redis], 2)


@contextmanager
def running(parts: Parts, starts: Mapping[str, Callable[[], Process]]) -> Iterator[Stack]:
    with embedded_redis(parts) as redis:
        children = [Child(name, start) for name, start in starts.items()]
        try:
            yield Stack([*redis, *children])
        finally:
            stop(children, 12.5)
