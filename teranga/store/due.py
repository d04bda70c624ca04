"""The rows whose `due_at` has come."""

from typing import Any

from sqlalchemy import Column, Connection, bindparam, exists, select

from teranga.domain.messages import Address
from teranga.store.schema import approvals, conversations, messages

_WITH_WORK = [
    select(conversations.c.channel, conversations.c.customer)
    .join_from(table, conversations)
    .where(table.c.due_at <= bindparam("now"))
    .order_by(table.c.due_at)
    .limit(200)
    for table in (messages, approvals)
]


def conversations_with_work(connection: Connection, now: float) -> set[Address]:
    return {
        Address(*row) for query in _WITH_WORK for row in connection.execute(query, {"now": now})
    }


def has_come(connection: Connection, column: Column[Any], now: float) -> bool:
    return bool(connection.scalar(select(exists().where(column <= now))))
