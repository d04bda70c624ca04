"""The three changes of who has a conversation, inside the caller's transaction."""

from sqlalchemy import Connection

from teranga.domain.tickets import Ticket
from teranga.review import alerts
from teranga.review.approvals import cancel_held_replies
from teranga.review.suggesting import suggest_entry
from teranga.store import conversations, events, outbox, tickets, transcript


def give(
    connection: Connection, ticket: Ticket, agent: str, now: float, *, unread: bool = False
) -> Ticket:
    cancel_held_replies(connection, ticket.conversation_id, now)
    outbox.cancel_bot_replies(connection, ticket.conversation_id, now, keep_handover=True)
    times = dict.fromkeys(("claimed_at", "active_at", "remind_at"), now)
    claimed = tickets.change(
        connection, ticket, status="claimed", agent=agent, unread=unread, **times
    )
    events.add(connection, "ticket.claimed", claimed, now)
    return claimed


def release(connection: Connection, ticket: Ticket, now: float) -> Ticket:
    alerts.call_colleagues(connection, ticket, now)
    released = tickets.change(
        connection,
        ticket,
        status="open",
        agent=None,
        left_by=ticket.agent,
        claimed_at=None,
        remind_at=now,
    )
    events.add(connection, "ticket.released", released, now)
    return released


def close(connection: Connection, ticket: Ticket, agent: str, now: float) -> Ticket:
    closed = tickets.change(
        connection, ticket, status="closed", agent=agent, closed_at=now, remind_at=None, flag=None
    )
    suggest_entry(connection, closed, now)
    last = transcript.latest(connection, ticket.conversation_id, 1)
    conversations.bump(connection, ticket.conversation_id, settled_seq=last[0].seq if last else 0)
    events.add(connection, "ticket.closed", closed, now)
    return closed
