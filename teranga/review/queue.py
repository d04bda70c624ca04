"""What an agent may do to a ticket. Each action is one transaction, and safe to repeat."""

import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from redis import RedisError
from sqlalchemy import ColumnElement, Connection, func

from teranga.adapters.base import Adapter, carries_files
from teranga.domain.limits import BadInputError, checked_id, checked_text
from teranga.domain.media import File, MediaError
from teranga.domain.messages import Inbound, Message
from teranga.domain.profile import Profile, Triage
from teranga.domain.text import one_line
from teranga.domain.tickets import Note, Priority, Ticket, TicketStatus
from teranga.review import alerts, handover, ownership, ratings, rota
from teranga.review.assignment import give_out
from teranga.review.handover import hand_over
from teranga.review.reach import check_reachable
from teranga.review.refusals import (
    ClosedError,
    ConflictError,
    FileRefusedError,
    NotFoundError,
    TakenError,
    UnseenMessageError,
)
from teranga.store import (
    accounts,
    changes,
    conversations,
    explanations,
    media,
    notes,
    outbox,
    schema,
    switches,
    tickets,
    transcript,
)
from teranga.store.accounts import Account
from teranga.store.changes import EVERYONE
from teranga.store.database import Database
from teranga.store.lease import MAX_LETTERS_A_TURN
from teranga.store.mailbox import Mailboxes


class ReviewQueue:
    def __init__(
        self,
        database: Database,
        mailboxes: Mailboxes,
        profile: Callable[[], Profile],
        adapters: Mapping[str, Adapter] | None = None,
    ) -> None:
        self._adapters = adapters or {}
        self._database = database
        self._mailboxes = mailboxes
        self._profile = profile

    def tickets(
        self,
        status: TicketStatus | None = None,
        limit: int = 100,
        *,
        agent: str = "",
        after: int | None = None,
        team: str | None = None,
        priority: Priority | None = None,
    ) -> list[Ticket]:
        if after and not status:  # else a ticket closed between two pages would skip the open ones
            raise BadInputError("after goes with a status")
        wanted = _like(agent=agent and self._spelled(agent), team=team, priority=priority)
        with self._database.read() as connection:
            last = _existing(connection, after) if after else None
            return tickets.listed(connection, status, limit, *wanted, after=last)

    def notes(self, ticket_id: int) -> list[Note]:
        with self._database.read() as connection:
            return notes.of(connection, _existing(connection, ticket_id).conversation_id)

    def retry(self, ticket_id: int, agent: str) -> Ticket:
        """Have the turn that crashed run again. The bot may speak only if nobody has the ticket."""
        with self._database.read() as connection:
            conversation = conversations.get(
                connection, _existing(connection, ticket_id).conversation_id
            )
            if not explanations.last_crash(connection, conversation.id, conversation.settled_seq):
                raise ConflictError("no turn of this ticket has crashed")
        ticket = self.release(ticket_id, agent)
        wish = Inbound(
            ticket.channel,
            ticket.customer,
            uuid.uuid4().hex,
            notice="retry",
            details={"agent": agent},
        )
        self._mailboxes.post([wish])
        return ticket

    def ticket(self, ticket_id: int) -> Ticket:
        with self._database.read() as connection:
            return _existing(connection, ticket_id)

    def claim_next(
        self, agent: str, team: str | None = None, priority: Priority | None = None
    ) -> Ticket | None:
        """None if no such ticket waits, or she is at the shop's cap."""
        # Most calls come from an idle long poll, which should not take the write lock.
        if not self.tickets("open", 1, team=team, priority=priority):
            return None
        with self._database.write() as connection:
            agent = rota.spelled(connection, agent)
            waiting = tickets.listed(connection, "open", 1, *_like(team=team, priority=priority))
            if not waiting or tickets.held(connection)[agent] >= self._profile().cap:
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
            if ticket.status == "open":
                return ticket
            return ownership.release(connection, ticket, self._database.now())

    def step_in(self, conversation_id: int, agent: str) -> Ticket:
        """Take a conversation, whether or not it has a ticket."""
        with self._database.write() as connection:
            ticket = tickets.unfinished(connection, conversation_id) or hand_over(
                connection, conversation_id, "stepped_in", self._profile(), self._database.now()
            )
            ticket = self._claim(connection, ticket, agent)
        changes.announce(self._mailboxes.redis, ticket.address, ticket=True)
        return ticket

    def hand_to(
        self, ticket_id: int, agent: str, colleague: str, note: str = "", *, anyones: bool = False
    ) -> Ticket:
        """Even past the cap. With `anyones`, it need not be hers to hand."""
        agent, colleague = self._spelled(agent), self._spelled(colleague, "colleague")
        with self._acting_on(ticket_id) as (connection, ticket):
            if ticket.status == "claimed" and ticket.agent == colleague:
                return ticket
            _check_free_for(ticket, (anyones and ticket.agent) or agent)
            now = self._database.now()
            if note:
                notes.add(
                    connection, ticket.conversation_id, "note", agent, checked_text(note), now
                )
            notes.add(connection, ticket.conversation_id, "handed", agent, colleague, now)
            alerts.tell(connection, colleague, "handed", ticket, now)
            return ownership.give(connection, ticket, colleague, now)

    def sort(self, ticket_id: int, triage: Triage) -> Ticket:
        """Set its team or its priority."""
        with self._acting_on(ticket_id) as (connection, ticket):
            if ticket.status == "closed":
                raise ClosedError
            return handover.sort(connection, ticket, triage, self._profile(), self._database.now())

    def set_away(self, account: Account, away: bool) -> None:
        """An agent who is away keeps her tickets, and is given no more."""
        with self._database.write() as connection:
            accounts.change(connection, replace(account, away=away))
            give_out(connection, self._profile(), self._database.now())
        changes.announce(self._mailboxes.redis, EVERYONE, ticket=True)

    def take_over(self, ticket_id: int, agent: str, absent: str) -> Ticket:
        """Take the ticket from `absent`. Refused if someone else has taken it meanwhile."""
        with self._acting_on(ticket_id) as (connection, ticket):
            if ticket.agent != absent or ticket.status != "claimed":
                return self._claim(connection, ticket, agent)
            notes.add(
                connection,
                ticket.conversation_id,
                "taken_over",
                agent,
                absent,
                self._database.now(),
            )
            return ownership.give(
                connection, ticket, checked_id(agent, "agent"), self._database.now()
            )

    def note(self, ticket_id: int, agent: str, text: str, key: str | None = None) -> None:
        """Anyone may leave a note. The same `key` again adds nothing."""
        checked_id(agent, "agent")
        text, key = checked_text(text), key and checked_id(key, "id")
        with self._acting_on(ticket_id) as (connection, ticket):
            notes.add(
                connection, ticket.conversation_id, "note", agent, text, self._database.now(), key
            )

    def rename(self, conversation_id: int, agent: str, name: str) -> None:
        name = one_line(checked_text(name, "name"), 60)
        with self._database.write() as connection:
            conversations.bump(connection, conversation_id, name=name, renamed_by=agent)
        changes.announce(self._mailboxes.redis, EVERYONE, ticket=True)

    def resend(self, ticket_id: int, agent: str, message_id: str) -> Message:
        """Send a failed or doubtful reply again, as a new one of hers. Each is resent once."""
        with self._database.read() as connection:
            conversation_id = _existing(connection, ticket_id).conversation_id
            found = transcript.by_id(connection, conversation_id, checked_id(message_id))
            failed = next((one for one in found if one.status in {"failed", "unknown"}), None)
            file = media.first_of(connection, failed.seq) if failed else None
        if failed:
            return self.reply(ticket_id, agent, failed.text or "", _resend_key(failed), file)
        raise ConflictError("only a failed or doubtful reply can be sent again")

    def set_paused(self, paused: bool, agent: str) -> None:
        """While the bot is paused, every message goes to staff."""
        with self._database.write() as connection:
            if paused:
                switches.turn_on(connection, switches.PAUSED, agent, self._database.now())
            else:
                switches.turn_off(connection, switches.PAUSED)
        changes.announce(self._mailboxes.redis, EVERYONE, ticket=True)

    def reply(
        self,
        ticket_id: int,
        agent: str,
        text: str,
        key: str | None = None,
        file: File | None = None,
    ) -> Message:
        """Claim the ticket and queue the reply. The same `key` again sends nothing more."""
        text = checked_text(text) if text or not file else ""
        key = uuid.uuid4().hex if key is None else checked_id(key, "id")
        reply_id, agent = _reply_id(ticket_id, key), self._spelled(agent)
        with self._acting_on(ticket_id) as (connection, ticket):
            for earlier in transcript.by_id(connection, ticket.conversation_id, reply_id):
                if earlier.agent == agent:
                    return earlier
                raise TakenError(earlier.agent or "")
            now = self._database.now()
            self._claim(connection, ticket, agent)
            tickets.change(
                connection,
                ticket,
                unread=False,
                first_reply_at=ticket.first_reply_at or now,
                first_reply_by=ticket.first_reply_by or agent,
                active_at=now,
                remind_at=now,
                flag=None,
            )
            outbox.cancel_bot_replies(connection, ticket.conversation_id, now, keep_handover=False)
            conversation = conversations.get(connection, ticket.conversation_id)
            check_reachable(conversation, self._adapters, now, typed=True)
            if file and not carries_files(conversation.channel, self._adapters):
                raise FileRefusedError
            said = {"id": reply_id, "author": "agent", "agent": agent, "text": text or None}
            try:
                reply = outbox.add(connection, conversation, now, file, **said)
            except MediaError:
                raise FileRefusedError from None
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
            agent = rota.spelled(connection, agent)
            if ticket.status == "closed" and _is_hers(ticket, agent):
                return ticket
            _check_free_for(ticket, agent)
            if seen is not None:
                _check_seen(connection, ticket, checked_id(seen, "seen"), arriving)
            now, conversation_id = self._database.now(), ticket.conversation_id
            closed = ownership.close(connection, ticket, agent, now)
            if seen is None and ticket.unread:
                hand_over(connection, conversation_id, "follow_up", self._profile(), now)
            elif self._profile().ask_rating:
                ratings.ask(connection, closed, self._profile(), self._adapters, now)
            give_out(connection, self._profile(), now)
            return closed

    @contextmanager
    def _acting_on(self, ticket_id: int) -> Iterator[tuple[Connection, Ticket]]:
        with self._database.write() as connection:
            ticket = _existing(connection, ticket_id)
            yield connection, ticket
        changes.announce(self._mailboxes.redis, ticket.address, ticket=True)

    def _spelled(self, agent: str, field: str = "agent") -> str:
        with self._database.read() as connection:
            return rota.spelled(connection, agent, field)

    def _claim(self, connection: Connection, ticket: Ticket, agent: str) -> Ticket:
        _check_free_for(ticket, agent := rota.spelled(connection, agent))
        return (
            ticket
            if ticket.status == "claimed"
            else ownership.give(connection, ticket, agent, self._database.now())
        )

    def _arriving(self, ticket: Ticket) -> set[str]:
        """The ids still in the mailbox. Any that this misses get a turn of their own."""
        try:
            letters = self._mailboxes.peek(ticket.address, MAX_LETTERS_A_TURN)
        except RedisError:
            return set()
        return {letter.body["id"] for letter in letters if not letter.body.get("notice")}


def resend_id(ticket_id: int, message: Message) -> str:
    """The id of this reply's second try, if it has one."""
    return _reply_id(ticket_id, _resend_key(message))


def _resend_key(message: Message) -> str:
    return f"resend:{message.seq}"


def _reply_id(ticket_id: int, key: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_OID, f"{ticket_id}:{key}").hex


def _existing(connection: Connection, ticket_id: int) -> Ticket:
    ticket = tickets.get(connection, ticket_id)
    if ticket is None:
        raise NotFoundError("there is no such ticket")
    return ticket


def _like(**wanted: str | None) -> list[ColumnElement[bool]]:
    """Whatever the letter case."""
    return [
        func.lower(schema.tickets.c[name]) == func.lower(checked_id(value, name))
        for name, value in wanted.items()
        if value
    ]


def _is_hers(ticket: Ticket, agent: str) -> bool:
    return (ticket.agent or "").casefold() == agent.casefold()


def _check_free_for(ticket: Ticket, agent: str) -> None:
    checked_id(agent, "agent")
    if ticket.status == "closed":
        raise ClosedError
    if ticket.agent and not _is_hers(ticket, agent):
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
