"""What an agent may do to a ticket. Each action is one transaction, and safe to repeat."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from redis import RedisError
from sqlalchemy import Connection

from teranga.domain.limits import BadInputError, checked_id, checked_text
from teranga.domain.messages import Message
from teranga.domain.profile import Profile
from teranga.domain.tickets import Ticket, TicketStatus
from teranga.review.handover import hand_over
from teranga.review.refusals import ClosedError, NotFoundError, TakenError, UnseenMessageError
from teranga.store import changes, conversations, outbox, tickets, transcript
from teranga.store.database import Database
from teranga.store.lease import MAX_LETTERS_A_TURN
from teranga.store.mailbox import Mailboxes


class ReviewQueue:
    def __init__(
        self, database: Database, mailboxes: Mailboxes, profile: Callable[[], Profile]
    ) -> None:
        self._database = database
        self._mailboxes = mailboxes
        self._profile = profile

    def tickets(self, status: TicketStatus | None = None, limit: int = 100) -> list[Ticket]:
        with self._database.read() as connection:
            return tickets.listed(connection, status, limit)

    def ticket(self, ticket_id: int) -> Ticket:
        with self._database.read() as connection:
            return _existing(connection, ticket_id)

    def claim_next(self, agent: str) -> Ticket | None:
        # Most calls come from an idle long poll, which should not take the write lock.
        if not self.tickets("open", 1):
            return None
        with self._database.write() as connection:
            waiting = tickets.listed(connection, "open", 1)
            if not waiting:
                return None
            ticket = self._claim(connection, waiting[0], agent)
        changes.announce(self._mailboxes.redis, ticket.address, ticket=True)
        return ticket

    def claim(self, ticket_id: int, agent: str) -> Ticket:
        with self._acting_on(ticket_id) as (connection, ticket):
            return self._claim(connection, ticket, agent)

    def release(self, ticket_id: int, agent: str) -> Ticket:
        with self._acting_on(ticket_id) as (connection, ticket):
            _check_free_for(ticket, agent)
            return tickets.change(connection, ticket, status="open", agent=None, claimed_at=None)

    def reply(self, ticket_id: int, agent: str, text: str, key: str | None = None) -> Message:
        """Claim the ticket and queue the reply. The same `key` again sends nothing more."""
        text = checked_text(text)
        key = uuid.uuid4().hex if key is None else checked_id(key, "id")
        reply_id = uuid.uuid5(uuid.NAMESPACE_OID, f"{ticket_id}:{key}").hex
        with self._acting_on(ticket_id) as (connection, ticket):
            for earlier in transcript.by_id(connection, ticket.conversation_id, reply_id):
                if earlier.agent == agent:
                    return earlier
                raise TakenError(earlier.agent or "")
            now = self._database.now()
            self._claim(connection, ticket, agent)
            tickets.change(
                connection, ticket, unread=False, first_reply_at=ticket.first_reply_at or now
            )
            outbox.cancel_bot_replies(connection, ticket.conversation_id, now, keep_handover=False)
            conversation = conversations.get(connection, ticket.conversation_id)
            reply = outbox.add(
                connection, conversation, now, id=reply_id, author="agent", agent=agent, text=text
            )
        # The row is due, so the sweeper sends it even if this wake-up is lost.
        with suppress(RedisError):
            self._mailboxes.wake(ticket.address)
        return reply

    def close(self, ticket_id: int, agent: str, seen: str | None = None) -> Ticket:
        """Close, and never over a message that nobody saw.

        With `seen`, the id of the last message that she read, later ones refuse the close.
        Without it, what came since her last reply or claim gets a new ticket.
        """
        arriving = self._arriving(self.ticket(ticket_id)) if seen is not None else set()
        with self._acting_on(ticket_id) as (connection, ticket):
            if ticket.status == "closed" and ticket.agent == agent:
                return ticket
            _check_free_for(ticket, agent)
            if seen is not None:
                _check_seen(connection, ticket, checked_id(seen, "seen"), arriving)
            now, conversation_id = self._database.now(), ticket.conversation_id
            closed = tickets.change(connection, ticket, status="closed", agent=agent, closed_at=now)
            last = transcript.latest(connection, conversation_id, 1)
            conversations.bump(connection, conversation_id, settled_seq=last[0].seq if last else 0)
            if seen is None and ticket.unread:
                hand_over(connection, conversation_id, "follow_up", self._profile(), now)
            return closed

    @contextmanager
    def _acting_on(self, ticket_id: int) -> Iterator[tuple[Connection, Ticket]]:
        with self._database.write() as connection:
            ticket = _existing(connection, ticket_id)
            yield connection, ticket
        changes.announce(self._mailboxes.redis, ticket.address, ticket=True)

    def _claim(self, connection: Connection, ticket: Ticket, agent: str) -> Ticket:
        _check_free_for(ticket, agent)
        if ticket.status == "claimed":
            return ticket
        now = self._database.now()
        outbox.cancel_bot_replies(connection, ticket.conversation_id, now, keep_handover=True)
        return tickets.change(
            connection, ticket, status="claimed", agent=agent, claimed_at=now, unread=False
        )

    def _arriving(self, ticket: Ticket) -> set[str]:
        """The ids still in the mailbox. Any that this misses get a turn of their own."""
        try:
            letters = self._mailboxes.peek(ticket.address, MAX_LETTERS_A_TURN)
        except RedisError:
            return set()
        return {letter.body["id"] for letter in letters}


def _existing(connection: Connection, ticket_id: int) -> Ticket:
    ticket = tickets.get(connection, ticket_id) if 0 < ticket_id < 2**63 else None
    if ticket is None:
        raise NotFoundError("there is no such ticket")
    return ticket


def _check_free_for(ticket: Ticket, agent: str) -> None:
    checked_id(agent, "agent")
    if ticket.status == "closed":
        raise ClosedError
    if ticket.agent not in {None, agent}:
        raise TakenError(ticket.agent or "")


def _check_seen(connection: Connection, ticket: Ticket, seen: str, arriving: set[str]) -> None:
    conversation_id = ticket.conversation_id
    read = transcript.by_id(connection, conversation_id, seen)
    if not read:
        raise BadInputError("seen must be the id of a message of this conversation")
    last = transcript.nth_last(connection, conversation_id, "customer")
    unrecorded = arriving - transcript.recorded_ids(connection, conversation_id, arriving)
    if unrecorded or (last and last.seq > min(message.seq for message in read)):
        raise UnseenMessageError
