"""What staff write for one another."""

import uuid

from sqlalchemy import Connection, insert, select

from teranga.domain.tickets import Note
from teranga.store.schema import notes


def add(
    connection: Connection,
    conversation_id: int,
    kind: str,
    agent: str | None,
    text: str,
    now: float,
    key: str | None = None,
) -> None:
    """The same `key` again adds nothing."""
    note_id = f"{conversation_id}:{key or uuid.uuid4().hex}"
    if connection.scalar(select(notes.c.id).filter_by(id=note_id)) is None:
        values = {"kind": kind, "agent": agent, "text": text, "created_at": now}
        connection.execute(
            insert(notes), {"id": note_id, "conversation_id": conversation_id, **values}
        )


def of(connection: Connection, conversation_id: int, limit: int = 100) -> list[Note]:
    """The latest, oldest first."""
    query = select(notes).filter_by(conversation_id=conversation_id)
    rows = connection.execute(query.order_by(notes.c.created_at.desc()).limit(limit))
    return [Note(**row._asdict()) for row in rows][::-1]
