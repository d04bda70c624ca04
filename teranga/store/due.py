"""The rows whose `due_at` has come."""

from sqlalchemy import Connection, bindparam, exists, select

from teranga.domain.messages import Address
from teranga.store.schema import approvals, conversations, events, messages, staff_messages, tickets

_WITH_WORK = [
    select(conversations.c.channel, conversations.c.customer)
    .join_from(table, conversations)
    .where(table.c.due_at <= bindparam("now"))
    .order_by(table.c.due_at)
    .limit(200)
    for table in (messages, approvals)
]
_CHORES = select(
    exists().where(tickets.c.remind_at <= bindparam("now")),
    exists().where(events.c.due_at <= bindparam("now")),
    exists().where(staff_messages.c.due_at <= bindparam("now")),
)


def conversations_with_work(connection: Connection, now: float) -> set[Address]:
    return {
        Address(*row) for query in _WITH_WORK for row in connection.execute(query, {"now": now})
    }


def chores(connection: Connection, now: float) -> list[bool]:
    """Whether a reminder is due, whether an event is, and whether an alert is."""
    return list(map(bool, connection.execute(_CHORES, {"now": now}).one()))
