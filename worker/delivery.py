"""Sends a conversation's replies, in order, and decides what each failure leads to."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from sqlalchemy import Connection

from teranga.adapters.base import Adapter, Outgoing
from teranga.adapters.splitting import split
from teranga.domain.delivery import (
    AccountError,
    InDoubtError,
    Receipt,
    RefusedError,
    RetryLaterError,
    SendError,
)
from teranga.domain.messages import Message, log_name
from teranga.domain.profile import Profile
from teranga.review.handover import hand_over
from teranga.store import changes, outbox, sends, tickets
from teranga.store.database import Database
from teranga.store.lease import Lease
from teranga.store.mailbox import Mailboxes
from teranga.store.outages import OUTAGES

# With waits that double from a second up to a minute, about seven minutes.
MAX_ATTEMPTS = 12
LONGEST_BACKOFF_SECONDS = 60
_LONGEST_RETRY_AFTER_SECONDS = 3600

log = logging.getLogger(__name__)


@dataclass
class Attempt:
    """The provider's ids for the parts that left, and what stopped the rest."""

    provider_ids: list[str] = field(default_factory=list)
    error: SendError | None = None


@dataclass(frozen=True)
class Delivery:
    database: Database
    mailboxes: Mailboxes
    adapters: Mapping[str, Adapter]
    profile: Callable[[], Profile]

    def flush(self, lease: Lease, owed: list[Message]) -> None:
        for reply in owed:
            if reply.status != "queued":
                self._follow_up(lease, reply)
        queued = [reply for reply in owed if reply.status == "queued"]
        for reply in queued:
            if (due_at := reply.due_at or 0) > self.database.now():
                if queued[-1].due_at != due_at:
                    with self.database.write() as connection:
                        outbox.postpone(connection, reply.conversation_id, due_at)
                return
            if not self._deliver(lease, reply):
                return

    def _follow_up(self, lease: Lease, reply: Message) -> None:
        now = self.database.now()
        if reply.status == "unknown" and (reply.due_at or 0) > now:
            return
        with self.database.write() as connection:
            lease.check()
            if reply.status == "sending":
                # Only the lease's holder sends, so this one's died without saying how it went.
                outbox.move(connection, reply.seq, "unknown", now, error="interrupted")
            elif outbox.stop_watching(connection, reply.seq):
                hand_over(connection, reply.conversation_id, "undelivered", self.profile(), now)
        changes.announce(self.mailboxes.redis, lease.address, ticket=True)

    def _deliver(self, lease: Lease, reply: Message) -> bool:
        """Return whether the replies behind this one may go."""
        with self.database.write() as connection:
            lease.check()
            sending = outbox.move(
                connection, reply.seq, "sending", self.database.now(), attempts=reply.attempts + 1
            )
        if sending is None:  # an agent's claim has just cancelled it
            return True
        attempt = self._attempt(lease, sending)
        settled = self._record(lease, sending, attempt)
        status = settled.status if settled else None
        changes.announce(self.mailboxes.redis, lease.address, ticket=status == "failed")
        error = str(attempt.error) if attempt.error else None
        log.info("send", extra={"reply": log_name(reply.id), "status": status, "error": error})
        return status != "queued"

    def _attempt(self, lease: Lease, reply: Message) -> Attempt:
        adapter = self.adapters.get(lease.address.channel)
        if adapter is None:
            return Attempt(error=RefusedError("channel not set up"))
        attempt = Attempt()
        try:
            parts = split(reply.text or "", adapter.max_length)[reply.parts_sent :]
            for left, text in zip(reversed(range(len(parts))), parts, strict=True):
                if not lease.held:
                    return Attempt(attempt.provider_ids, RetryLaterError("lease lost"))
                outgoing = Outgoing(lease.address.customer, text, None if left else reply.id)
                attempt.provider_ids.append(adapter.send(outgoing))
        except SendError as error:
            attempt.error = error
        except Exception:
            log.exception("the adapter crashed", extra={"channel": adapter.name})
            attempt.error = InDoubtError("adapter crashed")
        return attempt

    def _record(self, lease: Lease, reply: Message, attempt: Attempt) -> Message | None:
        """Only this slot knows how the send went, so it waits out a locked or full database."""
        while True:
            try:
                with self.database.write() as connection:
                    return self._settle(connection, lease.address.channel, reply, attempt)
            except OUTAGES:
                if not lease.held:
                    raise
                time.sleep(0.5)

    def _settle(
        self, connection: Connection, channel: str, reply: Message, attempt: Attempt
    ) -> Message | None:
        now, error = self.database.now(), attempt.error
        settled = None
        if error is None:
            for provider_id in attempt.provider_ids:
                receipt = Receipt(channel, provider_id, "sent")
                settled = sends.note(connection, receipt, now, reply.seq) or settled
        elif isinstance(error, InDoubtError):
            settled = outbox.move(connection, reply.seq, "unknown", now, error=str(error))
        elif isinstance(error, RetryLaterError | AccountError) and reply.attempts < MAX_ATTEMPTS:
            settled = _queue_again(connection, reply, attempt, now)
        else:
            settled = outbox.move(connection, reply.seq, "failed", now, error=str(error))
        if settled and settled.status == "failed":
            hand_over(connection, reply.conversation_id, "undelivered", self.profile(), now)
        return settled


def _queue_again(
    connection: Connection, reply: Message, attempt: Attempt, now: float
) -> Message | None:
    parts_sent = reply.parts_sent + len(attempt.provider_ids)
    queued = outbox.move(
        connection, reply.seq, "queued", now, error=str(attempt.error), parts_sent=parts_sent
    )
    asked = attempt.error.after if isinstance(attempt.error, RetryLaterError) else 0
    backoff = min(2 ** (reply.attempts - 1), LONGEST_BACKOFF_SECONDS)
    wait = max(backoff, min(asked, _LONGEST_RETRY_AFTER_SECONDS))
    outbox.postpone(connection, reply.conversation_id, now + wait)
    # A claim made during the attempt could not cancel a reply that was `sending`.
    ticket = tickets.unfinished(connection, reply.conversation_id)
    if ticket and ticket.status == "claimed":
        keep_handover = ticket.first_reply_at is None
        outbox.cancel_bot_replies(
            connection, reply.conversation_id, now, keep_handover=keep_handover
        )
    return queued
