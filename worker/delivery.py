"""Sends a conversation's replies, in order, and decides what each failure leads to."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from teranga.adapters.base import Adapter
from teranga.domain.delivery import (
    AWAITING_CUSTOMER,
    AccountError,
    BlockedError,
    InDoubtError,
    Receipt,
    RetryLaterError,
)
from teranga.domain.messages import Conversation, Message
from teranga.domain.profile import Profile
from teranga.review.handover import hand_over_undelivered
from teranga.store import changes, conversations, outbox, sends, switches, tickets
from teranga.store.database import Database
from teranga.store.lease import Lease
from teranga.store.mailbox import Mailboxes
from teranga.store.outages import OUTAGES
from worker.attempt import INVITATION_SECONDS, Attempt, attempt
from worker.reporting import report_send

# With waits that double from a second up to a minute, about seven minutes.
MAX_ATTEMPTS = 12
LONGEST_BACKOFF_SECONDS = 60
_LONGEST_RETRY_AFTER_SECONDS = 3600

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Delivery:
    database: Database
    mailboxes: Mailboxes
    adapters: Mapping[str, Adapter]
    profile: Callable[[], Profile]

    def flush(self, lease: Lease, conversation: Conversation, owed: list[Message]) -> None:
        for reply in owed:
            if reply.status != "queued":
                self._follow_up(lease, reply)
        queued = [reply for reply in owed if reply.status == "queued"]
        for reply in queued:
            if (due_at := reply.due_at or 0) > self.database.now():
                if queued[-1].due_at != due_at:
                    with self.database.write(lease.address) as connection:
                        outbox.postpone(connection, reply.conversation_id, due_at)
                return
            if not self._deliver(lease, conversation, reply):
                return

    def _follow_up(self, lease: Lease, reply: Message) -> None:
        now = self.database.now()
        if reply.status == "unknown" and (reply.due_at or 0) > now:
            return
        with self.database.write(lease.address) as connection:
            lease.check()
            interrupted = None
            if reply.status == "sending":
                # Only the lease's holder sends, so this one's died without saying how it went.
                interrupted = outbox.move(
                    connection, reply.seq, "unknown", now, error="interrupted"
                )
            elif outbox.stop_watching(connection, reply.seq):
                hand_over_undelivered(connection, reply, self.profile(), now)
        if interrupted:
            report_send(self.mailboxes.redis, "send", lease.address.channel, interrupted)
        changes.announce(self.mailboxes.redis, lease.address, ticket=True)

    def _deliver(self, lease: Lease, conversation: Conversation, reply: Message) -> bool:
        """Return whether the replies behind this one may go."""
        with self.database.write(lease.address) as connection:
            lease.check()
            sending = outbox.move(
                connection, reply.seq, "sending", self.database.now(), attempts=reply.attempts + 1
            )
        if sending is None:  # an agent's claim has just cancelled it
            return True
        adapter = self.adapters.get(conversation.channel)
        tried = attempt(adapter, lease, conversation, sending, self.profile(), self.database.now())
        settled = self._record(lease, sending, tried)
        changes.announce(
            self.mailboxes.redis, lease.address, ticket=bool(tried.error) or reply.attempts > 0
        )
        report_send(self.mailboxes.redis, "send", conversation.channel, settled or sending)
        return not settled or settled.status != "queued"

    def _record(self, lease: Lease, reply: Message, tried: Attempt) -> Message | None:
        """Only this slot knows how the send went, so it waits out a locked or full database."""
        while True:
            try:
                with self.database.write(lease.address) as connection:
                    return self._settle(connection, lease.address.channel, reply, tried)
            except OUTAGES:
                if not lease.held:
                    raise
                time.sleep(0.5)

    def _settle(
        self, connection: Connection, channel: str, reply: Message, tried: Attempt
    ) -> Message | None:
        now, error = self.database.now(), tried.error
        settled = None
        if tried.invited:
            conversations.bump(connection, reply.conversation_id, invited_at=now)
            settled = outbox.move(connection, reply.seq, "queued", now, error=AWAITING_CUSTOMER)
            outbox.postpone(connection, reply.conversation_id, now + INVITATION_SECONDS)
        elif error is None:
            if reply.attempts > 1:
                switches.turn_off(connection, switches.ACCOUNT_FAULT + channel)
            for provider_id in tried.provider_ids:
                receipt = Receipt(channel, provider_id, "sent")
                settled = sends.note(connection, receipt, now, reply.seq) or settled
        elif isinstance(error, InDoubtError):
            settled = outbox.move(connection, reply.seq, "unknown", now, error=str(error))
        elif isinstance(error, AccountError):
            if switches.turn_on(connection, switches.ACCOUNT_FAULT + channel, str(error), now):
                details = {"channel": channel, "error": str(error)}
                log.error("replies wait until the provider's account is mended", extra=details)
            # Not the reply's fault, so it does not use up its attempts.
            settled = _queue_again(
                connection, replace(reply, attempts=min(reply.attempts, 5)), tried, now
            )
        elif isinstance(error, RetryLaterError) and reply.attempts < MAX_ATTEMPTS:
            settled = _queue_again(connection, reply, tried, now)
        else:
            settled = outbox.move(connection, reply.seq, "failed", now, error=str(error))
        if isinstance(error, BlockedError):
            conversations.bump(connection, reply.conversation_id, opted_out_at=now)
        if settled and settled.status == "failed":
            hand_over_undelivered(connection, reply, self.profile(), now)
        return settled


def _queue_again(
    connection: Connection, reply: Message, tried: Attempt, now: float
) -> Message | None:
    parts_sent = reply.parts_sent + len(tried.provider_ids)
    queued = outbox.move(
        connection,
        reply.seq,
        "queued",
        now,
        error=str(tried.error),
        parts_sent=parts_sent,
        attempts=reply.attempts,
    )
    asked = tried.error.after if isinstance(tried.error, RetryLaterError) else 0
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
