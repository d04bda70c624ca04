"""Sends a conversation's replies, in order, and records how each send went."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from redis import Redis
from sqlalchemy import Connection

from teranga.adapters.base import Adapter, Outgoing
from teranga.domain.delivery import (
    AWAITING_CUSTOMER,
    InDoubtError,
    Receipt,
    RefusedError,
    RetryLaterError,
    SendError,
)
from teranga.domain.media import File, path_of
from teranga.domain.messages import Address, Conversation, Message, log_name
from teranga.domain.profile import Profile
from teranga.review.handover import hand_over_undelivered
from teranga.review.reach import window_is_closed
from teranga.store import (
    changes,
    conversations,
    counters,
    erased_ids,
    media,
    outbox,
    sends,
    switches,
)
from teranga.store.database import Database
from teranga.store.lease import Lease
from teranga.store.mailbox import Mailboxes
from teranga.store.outages import OUTAGES
from worker.setbacks import Setbacks

# How long a reply waits for the customer to answer the template, before it fails.
INVITATION_SECONDS = 7 * 24 * 3600
# A longer text follows its file as a message of its own.
CAPTION_LENGTH = 1000

log = logging.getLogger(__name__)


@dataclass
class Attempt:
    """The provider's ids for the parts that left, and what stopped the rest."""

    provider_ids: list[str] = field(default_factory=list)
    error: SendError | None = None
    # The template left in the reply's place.
    invited: bool = False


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
            file = media.first_of(connection, reply.seq) if reply.kind != "text" else None
        if sending is None:  # an agent's claim has just cancelled it
            return True
        adapter = self.adapters.get(conversation.channel)
        tried = attempt(
            adapter, lease, conversation, sending, file, self.profile(), self.database.now()
        )
        settled = self._record(lease, sending, tried)
        changes.announce(
            self.mailboxes.redis, lease.address, ticket=bool(tried.error) or reply.attempts > 0
        )
        report_send(self.mailboxes.redis, "send", conversation.channel, settled or sending)
        return not settled or settled.status != "queued"

    def _record(self, lease: Lease, reply: Message, tried: Attempt) -> Message | None:
        """Store how the send went. Only this slot knows, so it waits out a locked database."""
        while True:
            try:
                with self.database.write(lease.address) as connection:
                    return self._settle(connection, lease.address, reply, tried)
            except OUTAGES:
                if not lease.held:
                    raise
                time.sleep(0.5)

    def _settle(
        self, connection: Connection, address: Address, reply: Message, tried: Attempt
    ) -> Message | None:
        now, channel = self.database.now(), address.channel
        setbacks = Setbacks(connection, channel, self.profile(), now)
        if tried.error:
            erased_ids.add(connection, address, tried.provider_ids)  # their echoes are ours
            return setbacks.refused(reply, tried.error, reply.parts_sent + len(tried.provider_ids))
        switches.turn_off(connection, switches.ACCOUNT_FAULT + channel)
        settled, invited_at = None, now if tried.invited else None
        if tried.invited:
            conversations.bump(connection, reply.conversation_id, invited_at=now)
            settled = outbox.move(connection, reply.seq, "queued", now, error=AWAITING_CUSTOMER)
            outbox.postpone(connection, reply.conversation_id, now + INVITATION_SECONDS)
        for provider_id in tried.provider_ids:
            receipt = Receipt(channel, provider_id, "sent")
            settled = sends.note(connection, receipt, now, reply.seq, invited_at) or settled
        # A status may have come before the send's own response.
        return settled and setbacks.reported(settled, self.adapters.get(channel))


def attempt(
    adapter: Adapter | None,
    lease: Lease,
    conversation: Conversation,
    reply: Message,
    file: File | None,
    profile: Profile,
    now: float,
) -> Attempt:
    if adapter is None or conversation.opted_out_at:
        return Attempt(error=RefusedError("opted out" if adapter else "channel not set up"))
    result, from_bot, only = Attempt(), reply.author == "bot", {adapter.name: adapter}
    if not from_bot and window_is_closed(conversation, only, now):
        adapter = adapter.for_staff()
    try:
        # The bot only ever answers a message, so its replies are left for the provider to judge.
        if not from_bot and window_is_closed(conversation, only, now, typed=True):
            ignored = (conversation.invited_at or 0) > max(
                conversation.wrote_at or 0, now - 2 * INVITATION_SECONDS
            )
            if ignored or not adapter.has_template:
                raise RefusedError(AWAITING_CUSTOMER)
            provider_id = adapter.send_template(conversation.customer)
            return Attempt([provider_id] if provider_id else [], invited=True)
        for call in _calls(adapter, conversation, reply, file, profile)[reply.parts_sent :]:
            if not lease.held:
                raise RetryLaterError("lease lost")
            result.provider_ids.append(call())
    except SendError as error:
        result.error = error
    except Exception:
        log.exception("the adapter crashed", extra={"channel": adapter.name})
        result.error = InDoubtError("adapter crashed")
    return result


def _calls(
    adapter: Adapter,
    conversation: Conversation,
    reply: Message,
    file: File | None,
    profile: Profile,
) -> list[Callable[[], str]]:
    """The calls to the provider that make up a reply, in order."""
    customer, text = conversation.customer, reply.text or ""
    calls: list[Callable[[], str]] = []
    if file:
        fits = adapter.takes_captions and file.kind != "audio" and len(text) <= CAPTION_LENGTH
        caption, file.path = text if fits else "", path_of(reply.id, file)
        calls.append(partial(adapter.send_file, customer, file, caption))
        if caption == text:
            return calls
    *parts, last = adapter.parts(customer, text, from_bot=reply.author == "bot")
    label = profile.say("choose", conversation.language)
    texts = [Outgoing(customer, part) for part in parts]
    texts.append(Outgoing(customer, last, reply.id, reply.details.get("options", ()), label))
    return [*calls, *(partial(adapter.send, outgoing) for outgoing in texts)]


def report_send(
    redis: Redis, event: Literal["send", "receipt"], channel: str, reply: Message
) -> None:
    if reply.status and (event == "send" or reply.status == "failed"):
        counters.count_send(redis, channel, reply.status)
    details = {"reply": log_name(reply.id), "traces": reply.details.get("traces", [])}
    log.info(event, extra={**details, "status": reply.status, "error": reply.error})
