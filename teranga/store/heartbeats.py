"""Which worker processes are alive. RQ's own registry takes minutes to forget a killed one."""

import os
import socket

from redis import Redis

BEAT_EVERY_SECONDS = 2
_DEAD_AFTER_SECONDS = 7
# A sorted set of "host:pid:slots", scored by Redis's own clock. Each beat drops the dead.
_KEY = "teranga:workers"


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


def _name(slots: int) -> str:
    return f"{socket.gethostname()}:{os.getpid()}:{slots}"
