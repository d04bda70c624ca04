"""Limits what one network address may ask of the chat, which needs no account."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv6Address, IPv6Network

from fastapi import HTTPException
from redis import Redis

# A mobile operator puts many customers behind one address.
MAX_STREAMS = 30


class Limits:
    def __init__(self, redis: Redis, per_minute: int) -> None:
        self._redis = redis
        self._per_minute = per_minute
        # Not in Redis: streams end with their process, and so must their count.
        self._streams: Counter[str] = Counter()

    def count(self, kind: str, host: str) -> None:
        if not self._per_minute:
            return
        key = f"teranga:chat:{kind}:{_subscriber(host)}"
        steps = self._redis.pipeline()
        steps.set(key, 0, ex=60, nx=True)
        steps.incr(key)
        steps.ttl(key)
        _, count, left = steps.execute()
        if count > self._per_minute:
            raise _too_many(f"{kind} from this address", max(left, 1))

    @contextmanager
    def streaming(self, host: str) -> Iterator[None]:
        """For the event loop's thread alone."""
        name = _subscriber(host)
        if self._streams[name] >= MAX_STREAMS:
            raise _too_many("open chats from this address", 10)
        self._streams[name] += 1
        try:
            yield
        finally:
            self._streams[name] -= 1
            if not self._streams[name]:
                del self._streams[name]


def _too_many(what: str, seconds: int) -> HTTPException:
    detail = f"too many {what}: try again in {seconds} s"
    return HTTPException(429, detail, {"Retry-After": str(seconds)})


def _subscriber(host: str) -> str:
    """One IPv6 subscriber holds a whole /64."""
    try:
        address = IPv6Address(host)
        name = str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    except ValueError:
        name = host
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()
