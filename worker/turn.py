"""One turn: read the mailbox, run the graph, then commit everything at once."""

import logging
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from graphs.context import Context
from graphs.routing import RoutingGraph
from teranga.adapters.base import Adapter, phone_of
from teranga.domain.messages import Inbound, log_name
from teranga.domain.profile import Profile
from teranga.domain.tickets import Ticket
from teranga.review.handover import hand_over
from teranga.store import changes, conversations, outbox, threads, tickets, transcript, usage
from teranga.store.database import Database
from teranga.store.lease import Lease, StaleError
from teranga.store.mailbox import Mailboxes
from worker.flood import is_flood
from worker.holding import hold_back
from worker.situation import Situation, read_situation
from worker.thinking import Decision, think

# A conversation that has crashed its turn this many times goes to a person without the graph.
MAX_TRIES = 3

log = logging.getLogger(__name__)

Arrival = tuple[Inbound, float]


@dataclass(frozen=True)
class Turns:
    database: Database
    mailboxes: Mailboxes
    graph: RoutingGraph
    adapters: Mapping[str, Adapter]
    profile: Callable[[], Profile]
    messages_per_minute: int
    approve: Collection[str]

    def take(self, lease: Lease) -> bool:
        """Handle the lease's letters. Return whether a reply now waits to be sent."""
        began = time.monotonic()
        waiting: dict[str, Arrival] = {}
        for letter in lease.letters:
            waiting.setdefault(letter.body["id"], (Inbound(**letter.body), letter.arrived_at))
        with self.database.read() as connection:
            situation = read_situation(connection, lease.address, list(waiting))
            new = [arrival for id_, arrival in waiting.items() if id_ not in situation.recorded]
            times = [arrived_at for _, arrived_at in new]
            flood = bool(new) and is_flood(connection, situation, times, self.messages_per_minute)
        if not new:
            self.mailboxes.remove(lease.address, lease.letters)
            return False

        decision = self._decide(
            situation, [message for message, _ in new], lease.tries, flood=flood
        )
        with self.database.write() as connection:
            lease.check()
            queued = self._commit(connection, situation, new, decision)
        self.mailboxes.remove(lease.address, lease.letters)
        changes.announce(
            self.mailboxes.redis, lease.address, ticket=bool(decision.reason or situation.ticket)
        )
        log.info(
            "turn",
            extra={
                "traces": [log_name(message.id) for message, _ in new],
                "route": decision.route,
                "outcome": decision.outcome,
                "seconds": round(time.monotonic() - began, 3),
            },
        )
        return queued

    def _decide(
        self, situation: Situation, messages: list[Inbound], tries: int, *, flood: bool
    ) -> Decision:
        ticket = situation.ticket
        if ticket and ticket.silences_bot:
            return Decision()
        if flood:
            return Decision(reason="flood")
        if situation.paused:
            return Decision(reason="paused")
        if tries > MAX_TRIES:
            apology = self.profile().say("handover_error")
            decision = Decision(apology, "human", "escalated", "error")
        else:
            decision = think(self.graph, situation, messages, self._context(situation))
        return decision if _may_speak(decision, ticket) else replace(decision, reply=None)

    def _context(self, situation: Situation) -> Context:
        def own_tickets() -> list[Ticket]:
            with self.database.read() as connection:
                conversation = situation.conversation
                return tickets.of(connection, conversation.id) if conversation else []

        phone = phone_of(situation.address, self.adapters, self.profile().country)
        return Context(phone, own_tickets)

    def _commit(
        self, connection: Connection, situation: Situation, new: list[Arrival], decision: Decision
    ) -> bool:
        now = self.database.now()
        conversation = conversations.find(connection, situation.address)
        if conversation != situation.conversation:
            raise StaleError
        conversation = conversation or conversations.create(connection, situation.address, now)
        conversations.bump(
            connection,
            conversation.id,
            name=new[-1][0].name or conversation.name,
            language=decision.language or conversation.language,
            checkpoint_id=decision.checkpoint_id or conversation.checkpoint_id,
        )
        if decision.checkpoint_id:
            threads.keep_only(connection, situation.address.key, decision.checkpoint_id)
        for message, arrived_at in new:
            transcript.record(connection, conversation.id, message, arrived_at)

        profile = self.profile()
        if decision.usage.calls:
            usage.add(
                connection,
                datetime.fromtimestamp(now, profile.timezone).date(),
                vars(decision.usage),
            )

        speaks = decision.reply is not None
        decision = hold_back(
            connection, conversation.id, situation, decision, self.approve, profile, now
        )
        if decision.reason:
            hand_over(connection, conversation.id, decision.reason, profile, now, announced=speaks)
        elif situation.ticket and not speaks:
            tickets.change(connection, situation.ticket, unread=True)
        if decision.reply is None:
            return False
        reply = outbox.add(
            connection,
            conversation,
            now,
            author="bot",
            text=decision.reply,
            **decision.recorded,
        )
        return reply.status == "queued"


def _may_speak(decision: Decision, ticket: Ticket | None) -> bool:
    """A customer who was promised a person gets sure answers from the bot, and nothing else."""
    return ticket is None or not ticket.announced or decision.outcome == "answered"
