"""Explanations as rows. They quote the customer, so they go with her conversation."""

from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, bindparam, delete, insert, or_, select

from teranga.domain.explanations import KEPT_A_CONVERSATION, KEPT_SECONDS, Explanation, Steps
from teranga.domain.messages import Message
from teranga.store.schema import explanations

_ROW = explanations.c
_HERS = _ROW.conversation_id == bindparam("conversation")
_OLDEST_KEPT = (
    select(_ROW.first_seq)
    .where(_HERS)
    .order_by(_ROW.first_seq.desc())
    .offset(KEPT_A_CONVERSATION - 1)
)
_MAKE_ROOM = delete(explanations).where(
    _HERS,
    or_(
        _ROW.first_seq <= _OLDEST_KEPT.limit(1).scalar_subquery(),
        _ROW.first_seq == bindparam("first"),
    ),
)
_ADD = insert(explanations)


def put(connection: Connection, explanation: Explanation) -> None:
    """It replaces that of an earlier run of the same turn."""
    same = {"conversation": explanation.conversation_id, "first": explanation.first_seq}
    connection.execute(_MAKE_ROOM, same)
    steps = explanation.steps.model_dump(mode="json", exclude_defaults=True)
    connection.execute(_ADD, vars(explanation) | {"steps": steps})


def of_message(connection: Connection, message: Message) -> Explanation | None:
    """That of the turn which took this message, or gave this reply."""
    took = and_(_ROW.first_seq <= message.seq, _ROW.last_seq >= message.seq)
    return _latest(connection, message.conversation_id, or_(took, _ROW.reply_seq == message.seq))


def last_crash(connection: Connection, conversation_id: int, after_seq: int) -> Explanation | None:
    return _latest(connection, conversation_id, _ROW.error.is_not(None), _ROW.last_seq > after_seq)


def tidy(connection: Connection, now: float) -> None:
    connection.execute(delete(explanations).where(_ROW.created_at < now - KEPT_SECONDS))


def _latest(
    connection: Connection, conversation_id: int, *conditions: ColumnElement[Any]
) -> Explanation | None:
    query = select(explanations).filter_by(conversation_id=conversation_id).where(*conditions)
    row = connection.execute(query.order_by(_ROW.first_seq.desc()).limit(1)).first()
    return replace(Explanation(**row._asdict()), steps=Steps(**row.steps)) if row else None
