"""Tells consoles and long polls that something changed. A lost push loses nothing: they re-read."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass

from redis import Redis, RedisError

from teranga.domain.messages import CHORE_CHANNEL, Address

_CHANNEL = "teranga:changes"
# For a change that belongs to no conversation.
EVERYONE = Address(CHORE_CHANNEL, "everyone")


@dataclass(frozen=True)
class Change:
    conversation: str
    # True when the review queue is concerned, and not just the transcript.
    ticket: bool = False
    # The name of the graph's node that has just begun. Nothing is stored yet.
    step: str | None = None


def announce(
    redis: Redis, address: Address, *, ticket: bool = False, step: str | None = None
) -> None:
    with suppress(RedisError):
        redis.publish(_CHANNEL, json.dumps(asdict(Change(address.key, ticket, step))))


def listen(redis: Redis) -> Iterator[Change | None]:
    """Yield each change, and None after each idle second so that the caller can stop."""
    with redis.pubsub(ignore_subscribe_messages=True) as subscription:
        subscription.subscribe(_CHANNEL)
        while True:
            pushed = subscription.get_message(timeout=1)
            yield Change(**json.loads(pushed["data"])) if pushed else None
