"""Replies on their way out. Every change of state goes through `move`."""

import uuid
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from teranga.domain.delivery import DOUBT_SECONDS, MOVES, Status
from teranga.domain.media import File
from teranga.domain.messages import STORED_CHANNELS, Conversation, Message
from teranga.store import events, media, transcript
from teranga.store.schema import messages

_OWED = (
    select(messages)
    .filter_by(conversation_id=bindparam("conversation"))
    .where(messages.c.due_at.is_not(None))
    .order_by(messages.c.seq)
)
_MOVE = (
    update(messages)
    .filter_by(seq=bindparam("key"))
    .where(messages.c.status.in_(bindparam("origins", expanding=True)))
    .returning(messages)
)


def add(
    connection: Connection,
    conversation: Conversation,
    now: float,
    file: File | None = None,
    **values: Any,
) -> Message:
    """Raise `MediaError`, with nothing queued, if there is no room for the file."""
    stored = conversation.channel in STORED_CHANNELS
    if file:
        media.check_room_for(connection, conversation.id, now, file)
        values["kind"] = file.kind
    reply = transcript.add(
        connection,
        conversation.id,
        **{"id": uuid.uuid4().hex, **values},
        created_at=now,
        status="sent" if stored else "queued",
        due_at=None if stored else now,
    )
    if file:
        media.add(connection, reply.seq, file)
    events.add_for_message(connection, "message.created", reply, now)
    return reply


def owed(connection: Connection, conversation_id: int) -> list[Message]:
    """The replies that are queued, sending, or unknown and not yet shown to a person."""
    return transcript.fetch(connection, _OWED, conversation=conversation_id)


def move(
    connection: Connection, seq: int, status: Status, now: float, **values: Any
) -> Message | None:
    """Make the move if `MOVES` allows it from the reply's present state; else do nothing."""
    # A `sending` row stays due, so that the sweeper finds it if its worker dies.
    due_at = {"queued": now, "sending": now + 5, "unknown": now + DOUBT_SECONDS}.get(status)
    origins = [origin for origin, targets in MOVES.items() if status in targets]
    values = {"status": status, "due_at": due_at, "error": None, **values}
    moved = transcript.fetch(connection, _MOVE, key=seq, origins=origins, **values)
    if moved and status not in {"queued", "sending"}:
        events.add_for_message(connection, "message.status", moved[0], now)
    return moved[0] if moved else None


def postpone(connection: Connection, conversation_id: int, until: float) -> None:
    """Hold back every queued reply, since none may pass the one that has to wait."""
    connection.execute(
        update(messages)
        .filter_by(conversation_id=conversation_id, status="queued")
        .where(messages.c.due_at.is_not(None))
        .values(due_at=until)
    )


def stop_watching(connection: Connection, seq: int) -> bool:
    """Stop waiting for a status. False if one has settled the reply meanwhile."""
    statement = update(messages).filter_by(seq=seq, status="unknown").values(due_at=None)
    return connection.execute(statement).rowcount == 1


def cancel_bot_replies(
    connection: Connection, conversation_id: int, now: float, *, keep_handover: bool
) -> None:
    for reply in owed(connection, conversation_id):
        if reply.author == "bot" and not (keep_handover and reply.outcome == "escalated"):
            move(connection, reply.seq, "cancelled", now)
