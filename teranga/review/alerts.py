"""Decides whose phone hears of what, inside the caller's transaction. A worker then sends it."""

from sqlalchemy import Connection

from teranga.domain.approvals import Approval
from teranga.domain.orders import Order
from teranga.domain.staff import StaffKind
from teranga.domain.tickets import Ticket
from teranga.store import accounts, staff_messages

URGENT_EVERY_SECONDS = 300


def call_staff(connection: Connection, kind: StaffKind, ticket: Ticket, now: float) -> None:
    """The agent who has the ticket or, if there is none with a phone, everyone."""
    everyone = accounts.with_a_phone(connection)
    for agent in [ticket.agent] if ticket.agent and ticket.agent in everyone else everyone:
        _about(connection, agent, kind, ticket, now)


def call_again(connection: Connection, ticket: Ticket, now: float, *, graver: bool) -> None:
    """Of more on a ticket that nobody has. Once it has had a reply, no deadline will call."""
    if ticket.agent is None and not ticket.muted and (graver or ticket.first_reply_at):
        for agent in accounts.with_a_phone(connection):
            earlier = staff_messages.latest(connection, agent, kind="ticket", ticket_id=ticket.id)
            if not (earlier and earlier.due_at):
                _about(connection, agent, "ticket", ticket, now)


def call_everyone(connection: Connection, ticket: Ticket, now: float) -> None:
    """Of an urgent topic, whatever their hours and whoever has the ticket."""
    for agent in accounts.with_a_phone(connection):
        last = staff_messages.latest(connection, agent, kind="urgent", ticket_id=ticket.id)
        if not last or now - last.created_at > URGENT_EVERY_SECONDS:
            _about(connection, agent, "urgent", ticket, now)


def call_colleagues(connection: Connection, ticket: Ticket, now: float) -> None:
    for agent in accounts.with_a_phone(connection):
        if agent != ticket.agent:
            _about(connection, agent, "ticket", ticket, now)


def tell(
    connection: Connection,
    agent: str | None,
    kind: StaffKind,
    ticket: Ticket,
    now: float,
    **about: int,
) -> None:
    """One agent, if she has a phone."""
    if agent and agent in accounts.with_a_phone(connection):
        _about(connection, agent, kind, ticket, now, **about)


def ask_for_decision(connection: Connection, approval: Approval, now: float) -> None:
    about = {"conversation_id": approval.conversation_id, "approval_id": approval.id}
    for agent in accounts.with_a_phone(connection):
        staff_messages.add(connection, agent, "approval", now, **about)


def tell_of_order(
    connection: Connection, kind: StaffKind, order: Order, now: float, **about: int
) -> None:
    about |= {"conversation_id": order.conversation_id, "order_id": order.id}
    for agent in accounts.with_a_phone(connection):
        staff_messages.add(connection, agent, kind, now, **about)


def _about(
    connection: Connection, agent: str, kind: StaffKind, ticket: Ticket, now: float, **about: int
) -> None:
    about |= {"conversation_id": ticket.conversation_id, "ticket_id": ticket.id}
    staff_messages.add(connection, agent, kind, now, **about)
