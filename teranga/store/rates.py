"""Counts tries over a window of time. The counts are in Redis, so that processes share them."""

import hashlib
import json
from dataclasses import dataclass
from ipaddress import IPv6Address, IPv6Network

from redis import Redis


@dataclass(frozen=True)
class Rate:
    """At most `limit` tries for one subject, in the `seconds` that follow its first."""

    redis: Redis
    name: str
    limit: int
    seconds: int

    def take(self, *subject: str) -> int:
        """Count one try. Return 0 if it is allowed, or else the seconds to wait."""
        count, left = self._add(subject, 1)
        return max(left, 1) if count > self.limit else 0

    def give_back(self, *subject: str) -> None:
        self._add(subject, -1)

    def clear(self, *subject: str) -> None:
        self.redis.delete(self._key(subject))

    def _add(self, subject: tuple[str, ...], step: int) -> tuple[int, int]:
        key, steps = self._key(subject), self.redis.pipeline()
        steps.set(key, 0, ex=self.seconds, nx=True)
        steps.incrby(key, step)
        steps.ttl(key)
        _, count, left = steps.execute()
        return count, left

    def _key(self, subject: tuple[str, ...]) -> str:
        return f"teranga:{self.name}:{hashlib.sha256(json.dumps(subject).encode()).hexdigest()}"


def subscriber(host: str) -> str:
    """Name whoever holds a network address. One IPv6 subscriber holds a whole /64."""
    try:
        address = IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
