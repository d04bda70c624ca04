"""Which workers are alive, and whether their hosted model is.

RQ's own registry takes minutes to forget a killed worker.
"""

import os
import socket
from contextlib import suppress

from redis import Redis, RedisError

BEAT_EVERY_SECONDS = 2
_DEAD_AFTER_SECONDS = 7
# A sorted set of "host:pid:slots", scored by Redis's own clock. Each beat drops the dead.
_KEY = "teranga:workers"
# Why the hosted model is down. It lapses unless a worker says so again.
_MODEL_KEY, _MODEL_SECONDS = "teranga:model_fault", 150


def beat(redis: Redis, slots: int) -> None:
    now = redis.time()[0]
    with redis.pipeline() as pipeline:
        pipeline.zadd(_KEY, {_name(slots): now})
        pipeline.zremrangebyscore(_KEY, 0, now - _DEAD_AFTER_SECONDS)
        pipeline.execute()


def leave(redis: Redis, slots: int) -> None:
    redis.zrem(_KEY, _name(slots))


def alive(redis: Redis) -> list[int]:
    """The slots of each live worker process."""
    names = redis.zrangebyscore(_KEY, redis.time()[0] - _DEAD_AFTER_SECONDS, "+inf")
    return [int(name.rpartition(b":")[2]) for name in names if isinstance(name, bytes)]


def report_model(redis: Redis, cause: str | None) -> None:
    """Say why the hosted model is down or, with None, that it is not."""
    with suppress(RedisError):
        if cause:
            redis.set(_MODEL_KEY, cause, ex=_MODEL_SECONDS)
        else:
            redis.delete(_MODEL_KEY)


def model_fault(redis: Redis) -> str | None:
    cause = redis.get(_MODEL_KEY)
    return cause.decode() if isinstance(cause, bytes) else None


def _name(slots: int) -> str:
    return f"{socket.gethostname()}:{os.getpid()}:{slots}"
