"""Decides what a failed send leads to, whether the provider said so at once or by a status."""

import logging
from dataclasses import dataclass

from sqlalchemy import Connection

from teranga.adapters.base import Adapter
from teranga.domain.delivery import (
    AccountError,
    BlockedError,
    InDoubtError,
    RetryLaterError,
    SendError,
)
from teranga.domain.messages import Message
from teranga.domain.profile import Profile
from teranga.review.handover import hand_over_undelivered
from teranga.store import conversations, outbox, switches, tickets

# With waits that double from a second up to a minute, about seven minutes.
MAX_ATTEMPTS = 12
LONGEST_BACKOFF_SECONDS = 60
_LONGEST_RETRY_AFTER_SECONDS = 3600
# While the account needs mending a reply's attempts stop here, and so its wait at 16 s.
_ATTEMPTS_ON_HOLD = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Setbacks:
    """Works inside the caller's transaction. Its methods return the reply as it then stands."""

    connection: Connection
    channel: str
    profile: Profile
    now: float

    def refused(self, reply: Message, error: SendError, parts_sent: int) -> Message | None:
        """Queue the reply again, leave it in doubt, or fail it and call a person."""
        connection, now = self.connection, self.now
        self.alert(error)
        if isinstance(error, InDoubtError):
            return outbox.move(connection, reply.seq, "unknown", now, error=str(error))
        if isinstance(error, AccountError):
            return self._queue_again(
                reply, error, parts_sent, min(reply.attempts, _ATTEMPTS_ON_HOLD)
            )
        if isinstance(error, RetryLaterError) and reply.attempts < MAX_ATTEMPTS:
            return self._queue_again(reply, error, parts_sent, reply.attempts)
        if isinstance(error, BlockedError):
            conversations.bump(connection, reply.conversation_id, opted_out_at=now)
        failed = outbox.move(connection, reply.seq, "failed", now, error=str(error))
        if failed or reply.status == "failed":
            hand_over_undelivered(connection, reply, self.profile, now)
        return failed

    def reported(self, reply: Message, adapter: Adapter | None) -> Message:
        """Follow up a reply that a status has moved."""
        if reply.status != "failed":
            return reply
        customer = conversations.get(self.connection, reply.conversation_id).customer
        text, from_bot = reply.text or "", reply.author == "bot"
        # Of several parts, some may have arrived.
        if not (adapter and len(adapter.parts(customer, text, from_bot=from_bot)) == 1):
            hand_over_undelivered(self.connection, reply, self.profile, self.now)
            return reply
        error = adapter.error_for(reply.error or "failed")
        if isinstance(error, AccountError):
            # The next try will be accepted too, which takes the banner down until it fails.
            self.alert(error)
            return self._queue_again(reply, error, 0, _ATTEMPTS_ON_HOLD) or reply
        return self.refused(reply, error, 0) or reply

    def alert(self, error: SendError) -> None:
        """Raise the channel's banner if it is the account that needs mending."""
        name = switches.ACCOUNT_FAULT + self.channel
        if isinstance(error, AccountError) and switches.turn_on(
            self.connection, name, str(error), self.now
        ):
            details = {"channel": self.channel, "error": str(error)}
            log.error("replies wait until the provider's account is mended", extra=details)

    def _queue_again(
        self, reply: Message, error: SendError, parts_sent: int, attempts: int
    ) -> Message | None:
        connection, now = self.connection, self.now
        progress = {"error": str(error), "parts_sent": parts_sent, "attempts": attempts}
        queued = outbox.move(connection, reply.seq, "queued", now, **progress)
        asked = error.after if isinstance(error, RetryLaterError) else 0
        backoff = min(2 ** (attempts - 1), LONGEST_BACKOFF_SECONDS)
        wait = max(backoff, min(asked, _LONGEST_RETRY_AFTER_SECONDS))
        outbox.postpone(connection, reply.conversation_id, now + wait)
        # A claim made meanwhile could not cancel a reply that was not queued.
        ticket = tickets.unfinished(connection, reply.conversation_id)
        if ticket and ticket.status == "claimed":
            keep_handover = ticket.first_reply_at is None
            outbox.cancel_bot_replies(
                connection, reply.conversation_id, now, keep_handover=keep_handover
            )
        return queued
