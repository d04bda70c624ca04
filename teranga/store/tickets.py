"""Tickets as rows. What may be done to one is in `teranga.review`."""

from collections import Counter
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    bindparam,
    insert,
    select,
    tuple_,
    update,
)

from teranga.domain.tickets import Flag, Ticket, TicketStatus
from teranga.store import conversations as conversation_rows
from teranga.store.schema import conversations, is_key, tickets

TICKETS = select(tickets, *conversations.c["channel", "customer", "name", "metadata"]).join(
    conversations
)
_UNFINISHED = TICKETS.where(tickets.c.closed_at.is_(None))
_UNFINISHED_OF = _UNFINISHED.where(tickets.c.conversation_id == bindparam("conversation"))


def _fetch(connection: Connection, query: Executable) -> list[Ticket]:
    return [Ticket(**row._asdict()) for row in connection.execute(query)]


def get(connection: Connection, ticket_id: int) -> Ticket | None:
    if not is_key(ticket_id):
        return None
    return next(iter(_fetch(connection, TICKETS.where(tickets.c.id == ticket_id))), None)


def unfinished(connection: Connection, conversation_id: int) -> Ticket | None:
    row = connection.execute(_UNFINISHED_OF, {"conversation": conversation_id}).first()
    return Ticket(**row._asdict()) if row else None


def of(connection: Connection, conversation_id: int, limit: int = 10) -> list[Ticket]:
    """A conversation's tickets, latest first."""
    query = TICKETS.where(tickets.c.conversation_id == conversation_id)
    return _fetch(connection, query.order_by(tickets.c.id.desc()).limit(limit))


def listed(
    connection: Connection,
    status: TicketStatus | None,
    limit: int,
    *conditions: ColumnElement[bool],
    after: Ticket | None = None,
) -> list[Ticket]:
    """Unfinished tickets, most urgent first, then closed ones, latest first."""
    found, row = [], tickets.c
    if status != "closed":
        query = _UNFINISHED.where(row.status == status) if status else _UNFINISHED
        query = query.where(tuple_(row.rank, row.id) > (after.rank, after.id)) if after else query
        found += _fetch(
            connection, query.where(*conditions).order_by(row.rank, row.id).limit(limit)
        )
    if status in {None, "closed"}:
        query = TICKETS.where(row.closed_at.is_not(None), *conditions)
        if after and after.closed_at:
            query = query.where(tuple_(row.closed_at, row.id) < (after.closed_at, after.id))
        query = query.order_by(row.closed_at.desc(), row.id.desc())
        found += _fetch(connection, query.limit(limit - len(found)))
    return found


def held(connection: Connection) -> Counter[str]:
    """How many each agent has now."""
    query = select(tickets.c.agent).where(tickets.c.closed_at.is_(None))
    return Counter(filter(None, connection.scalars(query)))


def create(connection: Connection, conversation_id: int, **values: Any) -> Ticket:
    values = {"conversation_id": conversation_id, "status": "open", **values}
    ticket_id = connection.execute(insert(tickets).returning(tickets.c.id), values).scalar_one()
    return _changed(connection, conversation_id, ticket_id)


def change(connection: Connection, ticket: Ticket, **values: Any) -> Ticket:
    connection.execute(update(tickets).filter_by(id=ticket.id).values(values))
    return _changed(connection, ticket.conversation_id, ticket.id)


def _changed(connection: Connection, conversation_id: int, ticket_id: int) -> Ticket:
    conversation_rows.bump(connection, conversation_id)
    return _fetch(connection, TICKETS.where(tickets.c.id == ticket_id))[0]


def to_remind(connection: Connection, now: float, limit: int) -> list[Ticket]:
    return _fetch(connection, TICKETS.where(tickets.c.remind_at <= now).limit(limit))


def set_flag(
    connection: Connection, ticket: Ticket, flag: Flag | None, remind_at: float | None
) -> None:
    """A flag is only for staff's eyes, so it does not void a running turn."""
    connection.execute(
        update(tickets).filter_by(id=ticket.id).values(flag=flag, remind_at=remind_at)
    )
