"""Redis, the web process and the workers, run together."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial

from filelock import FileLock, Timeout
from redis import RedisError

from cli.embedded_redis import server_command
from cli.errors import CommandError
from cli.parts import Parts
from cli.supervisor import Child, spawn, stop, teranga_command, watch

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
        with suppress(RedisError):
            parts.redis.shutdown()  # one that outlived a killed `up`
        redis = Child("redis", partial(spawn, server_command(parts.data_dir)))
        cleanup.callback(stop, [redis], 2)
        deadline = time.monotonic() + _REDIS_START_SECONDS
        while not redis_answers(parts):
            if redis.process.poll() is not None or time.monotonic() > deadline:
                raise CommandError(f"Redis did not start: see {parts.data_dir}/redis/redis.log")
            time.sleep(0.02)
        yield [redis]


@contextmanager
def running(parts: Parts, commands: list[str], settings: Mapping[str, str]) -> Iterator[Stack]:
    """`commands` are those of `teranga` to run, and `settings` are added to their environment."""
    with embedded_redis(parts) as redis:
        environment = {**os.environ, "REDIS_URL": parts.redis_url, **settings}
        children = [
            Child(command, partial(spawn, teranga_command(*command.split()), environment))
            for command in commands
        ]
        try:
            yield Stack([*redis, *children])
        finally:
            stop(children, 12.5)
