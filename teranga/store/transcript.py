"""The record of what was said."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Executable, insert, select

from teranga.domain.messages import Author, Inbound, Message
from teranga.store.schema import messages


def fetch(connection: Connection, query: Executable) -> list[Message]:
    return [Message(**row._asdict()) for row in connection.execute(query)]


def add(connection: Connection, conversation_id: int, **values: Any) -> Message:
    values = {"conversation_id": conversation_id, "kind": "text", "details": {}, **values}
    row = connection.execute(insert(messages).returning(messages), values).one()
    return Message(**row._asdict())


def record(connection: Connection, conversation_id: int, message: Inbound, at: float) -> int:
    """Return its `seq`."""
    return add(
        connection,
        conversation_id,
        id=message.id,
        author="customer",
        kind=message.kind,
        text=message.text,
        details=message.details,
        created_at=at,
    ).seq


def recorded_ids(connection: Connection, conversation_id: int, ids: Collection[str]) -> set[str]:
    query = select(messages.c.id).filter_by(conversation_id=conversation_id)
    # An echo is recorded as an agent's message, under the provider's id.
    query = query.where(messages.c.author != "bot")
    return set(connection.scalars(query.where(messages.c.id.in_(ids))))


def by_id(connection: Connection, conversation_id: int, message_id: str) -> list[Message]:
    """Usually one message: customers choose their own ids, which may equal a reply's."""
    query = select(messages).filter_by(conversation_id=conversation_id, id=message_id)
    return fetch(connection, query)


def latest(connection: Connection, conversation_id: int, limit: int) -> list[Message]:
    """The last `limit` messages, oldest first."""
    query = select(messages).filter_by(conversation_id=conversation_id)
    return fetch(connection, query.order_by(messages.c.seq.desc()).limit(limit))[::-1]


def nth_last(
    connection: Connection, conversation_id: int, author: Author, n: int = 1
) -> Message | None:
    query = select(messages).filter_by(conversation_id=conversation_id, author=author)
    found = fetch(connection, query.order_by(messages.c.seq.desc()).offset(n - 1).limit(1))
    return found[0] if found else None
