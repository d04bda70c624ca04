"""The record of what was said."""

from collections.abc import Collection
from itertools import takewhile
from typing import Any

from sqlalchemy import Connection, Executable, bindparam, insert, select, update

from teranga.domain.messages import Author, Conversation, Inbound, Message
from teranga.store.schema import is_key, messages, sends

# How far back a message is looked for by its `alias`, which has no index.
_ALIASES = 200

_ADD = insert(messages).returning(messages)
_OF_CONVERSATION = messages.c.conversation_id == bindparam("conversation")
_LATEST = (
    select(messages)
    .where(_OF_CONVERSATION)
    .order_by(messages.c.seq.desc())
    .limit(bindparam("limit"))
)
_NTH_LAST = _LATEST.filter_by(author=bindparam("author")).offset(bindparam("skipped"))
# An echo is recorded as an agent's message, under the provider's id.
_RECORDED = select(messages.c.id).where(
    _OF_CONVERSATION,
    messages.c.author != "bot",
    messages.c.id.in_(bindparam("ids", expanding=True)),
)


def fetch(connection: Connection, query: Executable, **values: Any) -> list[Message]:
    return [Message(**row._asdict()) for row in connection.execute(query, values)]


def add(connection: Connection, conversation_id: int, **values: Any) -> Message:
    values = {"conversation_id": conversation_id, "kind": "text", "details": {}, **values}
    row = connection.execute(_ADD, values).one()
    return Message(**row._asdict())


def record(connection: Connection, conversation_id: int, message: Inbound, at: float) -> Message:
    return add(
        connection,
        conversation_id,
        id=message.id,
        author="customer",
        kind=message.kind,
        text=message.text,
        details=message.details,
        created_at=at,
    )


def recorded_ids(connection: Connection, conversation_id: int, ids: Collection[str]) -> set[str]:
    return set(connection.scalars(_RECORDED, {"conversation": conversation_id, "ids": list(ids)}))


def by_id(connection: Connection, conversation_id: int, message_id: str) -> list[Message]:
    """Usually one message: customers choose their own ids, which may equal a reply's."""
    query = select(messages).filter_by(conversation_id=conversation_id, id=message_id)
    return fetch(connection, query)


def named(connection: Connection, conversation: Conversation, provider_id: str) -> Message | None:
    """The message of this conversation, hers or the shop's, that the provider knows by an id."""
    sent = select(sends.c.message_seq).filter_by(
        channel=conversation.channel, provider_id=provider_id
    )
    query = select(messages).filter_by(conversation_id=conversation.id, seq=sent.scalar_subquery())
    found = by_id(connection, conversation.id, provider_id) or fetch(connection, query)
    recent = found or latest(connection, conversation.id, _ALIASES)
    return next((m for m in recent if found or m.details.get("alias") == provider_id), None)


def rewrite(connection: Connection, seq: int, text: str | None, details: dict[str, Any]) -> None:
    connection.execute(update(messages).filter_by(seq=seq).values(text=text, details=details))


def find(connection: Connection, seq: int) -> Message | None:
    if not is_key(seq):
        return None
    return next(iter(fetch(connection, select(messages).filter_by(seq=seq))), None)


def turn_before(connection: Connection, reply: Message) -> list[Message]:
    """The customer's messages that come just before a reply, oldest first."""
    query = _LATEST.where(messages.c.seq < reply.seq)
    before = fetch(connection, query, conversation=reply.conversation_id, limit=10)
    return list(takewhile(lambda message: message.author == "customer", before))[::-1]


def latest(connection: Connection, conversation_id: int, limit: int) -> list[Message]:
    """The last `limit` messages, oldest first."""
    return fetch(connection, _LATEST, conversation=conversation_id, limit=limit)[::-1]


def following(connection: Connection, conversation_id: int, seq: int, limit: int) -> list[Message]:
    """The first `limit` messages after one, oldest first."""
    query = select(messages).filter_by(conversation_id=conversation_id).where(messages.c.seq > seq)
    return fetch(connection, query.order_by(messages.c.seq).limit(limit))


def with_id(connection: Connection, message_id: str, limit: int) -> list[Message]:
    """In any conversation, latest first."""
    query = select(messages).filter_by(id=message_id).order_by(messages.c.seq.desc())
    return fetch(connection, query.limit(limit))


def nth_last(
    connection: Connection, conversation_id: int, author: Author, n: int = 1
) -> Message | None:
    found = fetch(
        connection, _NTH_LAST, conversation=conversation_id, author=author, skipped=n - 1, limit=1
    )
    return found[0] if found else None
