"""Limits what may be asked of the chat, which needs no account."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException
from redis import Redis

from producers.seldom import Seldom
from teranga.store.rates import Rate, subscriber

# A mobile operator puts many customers behind one address.
MAX_STREAMS = 30
# Half of the 1,024 open files that the meanest host allows. The rest is for webhooks.
MAX_STREAMS_IN_ALL = 500

log = logging.getLogger(__name__)


class Limits:
    def __init__(self, redis: Redis, per_minute: int) -> None:
        self._redis = redis
        self._per_minute = per_minute
        # Not in Redis: streams end with their process, and so must their count.
        self._streams: Counter[str] = Counter()
        self._crowded = Seldom(log, "chat streams were refused, to keep room for webhooks")

    def count(self, kind: str, host: str) -> None:
        if not self._per_minute:
            return
        rate = Rate(self._redis, f"chat:{kind}", self._per_minute, 60)
        if wait := rate.take(subscriber(host)):
            raise _too_many(f"{kind} from this address", wait)

    @contextmanager
    def streaming(self, host: str) -> Iterator[None]:
        """For the event loop's thread alone."""
        name = subscriber(host)
        if self._streams[name] >= MAX_STREAMS:
            raise _too_many("open chats from this address", 10)
        if self._streams.total() >= MAX_STREAMS_IN_ALL:
            self._crowded.note()
            raise _too_many("open chats", 10)
        self._streams[name] += 1
        try:
            yield
        finally:
            self._streams[name] -= 1
            if not self._streams[name]:
                del self._streams[name]


def _too_many(what: str, seconds: int) -> HTTPException:
    # Closed, or those who are refused would still hold a connection each.
    detail = f"too many {what}: try again in {seconds} s"
    return HTTPException(429, detail, {"Retry-After": str(seconds), "Connection": "close"})
