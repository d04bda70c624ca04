"""What a visitor sees of a conversation: committed text, and the name of the current step."""

import json
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, suppress
from typing import Any, Protocol

from starlette.concurrency import run_in_threadpool

from producers.chat.bubbles import bubble
from teranga.domain.media import File
from teranga.domain.messages import Address
from teranga.domain.profile import Profile
from teranga.store import conversations, media, transcript
from teranga.store.changes import Change
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes
from teranga.store.outages import OUTAGES

_HISTORY = 200
# The browser then reconnects. This frees the place of a phone that left without a word.
_STREAM_SECONDS = 300
_IDLE_SECONDS, _BUSY_SECONDS = 20, 2
_SENT = {"sent", "delivered", "read"}


class Watch(Protocol):
    async def next(self, seconds: float) -> Change | None: ...


class Changes(Protocol):
    def watch(self, wanted: Callable[[Change], bool]) -> AbstractContextManager[Watch]: ...


class Feed:
    def __init__(
        self,
        database: Database,
        mailboxes: Mailboxes,
        changes: Changes,
        profile: Callable[[], Profile],
    ) -> None:
        self._profile = profile
        self._database = database
        self._mailboxes = mailboxes
        self._changes = changes

    async def stream(self, address: Address, after: int) -> AsyncIterator[str]:
        """An outage just ends it: the browser comes back with the last `seq` that it saw."""
        ends = time.monotonic() + _STREAM_SECONDS
        watching = self._changes.watch(lambda change: change.conversation == address.key)
        with watching as watch, suppress(*OUTAGES):
            change, busy = None, False
            while time.monotonic() < ends:
                if change and change.step:
                    busy = True
                    yield _event(step=change.step)
                else:
                    busy, messages = await run_in_threadpool(self._read, address, after)
                    after = messages[-1]["seq"] if messages else after
                    yield _event(busy=busy, messages=messages)
                change = await watch.next(_BUSY_SECONDS if busy else _IDLE_SECONDS)

    def file(self, address: Address, seq: int) -> File | None:
        """The file of a message of this visitor's own conversation."""
        with self._database.read() as connection:
            found, message = (
                conversations.find(connection, address),
                transcript.find(connection, seq),
            )
            is_hers = found and message and message.conversation_id == found.id
            return media.first_of(connection, seq) if is_hers else None

    def _read(self, address: Address, after: int) -> tuple[bool, list[dict[str, Any]]]:
        # The mailbox first, so that "not busy" means that the transcript holds everything.
        busy = self._mailboxes.pending(address) > 0
        with self._database.read() as connection:
            found = conversations.find(connection, address)
            latest = transcript.latest(connection, found.id, _HISTORY) if found else []
        new = (message for message in latest if message.seq > after)
        shown = (m for m in new if m.author == "customer" or m.status in _SENT)
        return busy, [bubble(m, self._profile(), found.language if found else None) for m in shown]


def _event(**fields: object) -> str:
    return f"data: {json.dumps(fields, ensure_ascii=False)}\n\n"
