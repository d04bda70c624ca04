"""Limits password guesses, by name and by address."""

import hashlib

from redis import Redis

from console.accounts import folded

WINDOW_SECONDS = 15 * 60
# A whole shop may share one address, so it gets more.
BY_NAME, BY_ADDRESS = 8, 40


class Guesses:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def allow(self, name: str, address: str) -> bool:
        """Counts before the password is checked, so that parallel guesses cannot slip by."""
        return self._count(_key("address", address)) <= BY_ADDRESS and (
            self._count(_key("name", folded(name))) <= BY_NAME
        )

    def forgive(self, name: str, address: str) -> None:
        """A right password was no guess. It does not wipe the address's other guesses."""
        self._redis.delete(_key("name", folded(name)))
        self._count(_key("address", address), -1)

    def _count(self, key: str, step: int = 1) -> int:
        steps = self._redis.pipeline()
        steps.set(key, 0, ex=WINDOW_SECONDS, nx=True)
        steps.incrby(key, step)
        return int(steps.execute()[1])


def _key(kind: str, value: str) -> str:
    return f"teranga:guesses:{kind}:{hashlib.sha256(value.encode(errors='replace')).hexdigest()}"
