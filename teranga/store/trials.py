"""Questions that staff try on the bot. A worker answers, as the web process has no model."""

import json
import time
import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from redis import Redis

from teranga.domain.messages import CHORE_CHANNEL, Address, Outcome, Route
from teranga.store.mailbox import Mailboxes

TRIALS = Address(CHORE_CHANNEL, "trials")
WAIT_SECONDS = 25
_ASKED = "teranga:trials"


@dataclass(frozen=True)
class Tried:
    reply: str
    route: Route | None
    outcome: Outcome | None
    sources: list[str]
    options: list[str]


def ask(mailboxes: Mailboxes, question: str) -> Tried | None:
    """None if no worker answered in time."""
    redis, key = mailboxes.redis, f"{_ASKED}:{uuid.uuid4().hex}"
    entry, deadline = json.dumps([key, question]), time.monotonic() + WAIT_SECONDS
    _push(redis, _ASKED, entry)
    mailboxes.wake(TRIALS)
    while time.monotonic() < deadline:
        found: Any = redis.blpop([key], timeout=1)  # within the client's own timeout
        if found:
            return Tried(**json.loads(found[1]))
    redis.lrem(_ASKED, 1, entry)
    return None


def asked(redis: Redis) -> Iterator[tuple[str, str]]:
    """Takes each question, with the key to answer it by."""
    while isinstance(entry := redis.lpop(_ASKED), bytes):
        key, question = json.loads(entry)
        yield key, question


def answer(redis: Redis, key: str, tried: Tried) -> None:
    _push(redis, key, json.dumps(asdict(tried)))


def _push(redis: Redis, key: str, entry: str) -> None:
    with redis.pipeline() as pipeline:
        pipeline.rpush(key, entry)
        pipeline.expire(key, WAIT_SECONDS)
        pipeline.execute()
