"""Reads requests' bodies, within a size, a deadline and a budget of memory that they share."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import Receive

from producers.seldom import Seldom

BODY_SECONDS = 10.0
# For bodies whose signature cannot be checked until they end: eight of the largest.
BUDGET_BYTES = 32 * 1024 * 1024
# An ordinary webhook is far smaller, and so is never dropped to make room.
_SMALL_BYTES = 16 * 1024

log = logging.getLogger(__name__)


class TooLargeError(Exception):
    """The body is past its limit."""


@dataclass(eq=False)
class Body:
    data: bytearray = field(default_factory=bytearray)
    # Set while more of it is awaited.
    deadline: asyncio.Timeout | None = None


class Bodies:
    """For the event loop's thread alone."""

    def __init__(self) -> None:
        # The large ones, oldest first.
        self._held: list[Body] = []
        self._warning = Seldom(log, "request bodies were dropped: too slow, or too many large ones")

    @contextmanager
    def holding(self) -> Iterator[Body]:
        body = Body()
        try:
            yield body
        finally:
            self.release(body)

    def release(self, body: Body) -> None:
        body.data.clear()
        if body in self._held:
            self._held.remove(body)

    async def read(self, body: Body, headers: Headers, receive: Receive, limit: int) -> None:
        """Fill `body`, or raise `TooLargeError`, `TimeoutError` or `ClientDisconnect`."""
        if int(headers.get("content-length", 0)) > limit:
            raise TooLargeError
        try:
            async with asyncio.timeout(BODY_SECONDS) as body.deadline:
                more = True
                while more:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ClientDisconnect
                    self._keep(body, message.get("body", b""), limit)
                    more = message.get("more_body", False)
        except TimeoutError:
            self._warning.note()
            raise
        finally:
            body.deadline = None

    def _keep(self, body: Body, chunk: bytes, limit: int) -> None:
        if body.deadline is None:  # it was dropped as this chunk came
            raise TimeoutError
        if len(body.data) + len(chunk) > limit:
            raise TooLargeError
        body.data += chunk
        if len(body.data) > _SMALL_BYTES:
            if body not in self._held:
                self._held.append(body)
            self._make_room(body)

    def _make_room(self, growing: Body) -> None:
        """Drop the oldest unfinished bodies: refusing the newest would let stalled ones win."""
        while sum(len(body.data) for body in self._held) > BUDGET_BYTES:
            oldest = next(body for body in self._held if body.deadline)
            if oldest is growing:
                raise TimeoutError
            if oldest.deadline and not oldest.deadline.expired():
                oldest.deadline.reschedule(0)
            oldest.deadline = None
            self.release(oldest)
