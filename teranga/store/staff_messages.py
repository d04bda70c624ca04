"""The outbox of staff's phones, and the record of what each phone has been shown."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    update,
)

from teranga.domain.staff import ALERTS, KEPT_SECONDS, TEXT_KEPT_SECONDS, StaffKind, StaffMessage
from teranga.store.schema import approvals, messages, orders, sends, staff_messages, tickets

_ROW = staff_messages.c
# A provider can accept a message and report later that it failed.
_BOUNCE = and_(
    sends.c.channel == _ROW.channel,
    sends.c.provider_id == _ROW.provider_id,
    sends.c.status == "failed",
)


def _where(
    connection: Connection, *conditions: ColumnElement[bool], limit: int, latest: bool = False
) -> list[StaffMessage]:
    query = select(staff_messages).where(*conditions).limit(limit)
    rows = connection.execute(query.order_by(_ROW.id.desc() if latest else _ROW.id))
    return [StaffMessage(**row._asdict()) for row in rows]


def add(connection: Connection, agent: str, kind: StaffKind, now: float, **values: Any) -> None:
    """It is due at once unless `due_at` says otherwise."""
    row = {"agent": agent, "kind": kind, "options": [], "created_at": now, "due_at": now, **values}
    connection.execute(insert(staff_messages), row)


def change(connection: Connection, ids: Collection[int], **values: Any) -> None:
    connection.execute(update(staff_messages).where(_ROW.id.in_(ids)).values(values))


def copy(connection: Connection, row_id: int, provider_id: str) -> None:
    for row in _where(connection, _ROW.id == row_id, limit=1):
        values = {name: value for name, value in vars(row).items() if name not in {"id", "key"}}
        connection.execute(insert(staff_messages), values | {"provider_id": provider_id})


def latest(connection: Connection, agent: str, **equal: object) -> StaffMessage | None:
    conditions = [_ROW[name] == value for name, value in {"agent": agent, **equal}.items()]
    return next(iter(_where(connection, *conditions, limit=1, latest=True)), None)


def quoted(connection: Connection, agent: str, provider_id: str) -> list[StaffMessage]:
    """Several, if they left as one message."""
    return _where(connection, _ROW.agent == agent, _ROW.provider_id == provider_id, limit=100)


def held(connection: Connection, agent: str) -> list[StaffMessage]:
    """Her texts that wait for a ticket, latest first."""
    hers = _ROW.agent == agent, _ROW.kind == "heard", _ROW.text.is_not(None)
    return _where(connection, *hers, limit=50, latest=True)


def agents_with_work(connection: Connection, now: float) -> list[str]:
    return list(connection.scalars(select(_ROW.agent).where(_ROW.due_at <= now).distinct()))


def owed(connection: Connection, agent: str, now: float) -> list[StaffMessage]:
    return _where(connection, _ROW.agent == agent, _ROW.due_at <= now, limit=500)


def hasten(connection: Connection, agent: str, now: float) -> None:
    """She has just written: what waited for her hours or her window may leave."""
    waiting = update(staff_messages).where(_ROW.agent == agent, _ROW.due_at > now)
    connection.execute(waiting.values(due_at=now))


def alerted_at(connection: Connection, agent: str, since: float) -> list[float]:
    """When each recent message of alerts left, in order."""
    query = select(_ROW.sent_at).where(_ROW.agent == agent, _ROW.kind.in_(ALERTS))
    return sorted(connection.scalars(query.where(_ROW.sent_at > since).distinct()))


def last_shown(connection: Connection, agent: str, conversation_id: int, before: float) -> int:
    """The `seq` of the last customer's message that her phone was sent by then, or 0."""
    query = select(func.max(_ROW.message_seq)).join(messages, messages.c.seq == _ROW.message_seq)
    query = query.where(_ROW.agent == agent, _ROW.conversation_id == conversation_id)
    arrived = _ROW.sent_at <= before, _ROW.order_id.is_(None), ~exists().where(_BOUNCE)
    return connection.scalar(query.where(messages.c.author == "customer", *arrived)) or 0


def failures(connection: Connection, now: float) -> list[tuple[str, int | None, str]]:
    """The agent, the ticket and the cause of what did not reach a phone, and still matters."""
    cause = func.coalesce(_ROW.error, sends.c.error, sends.c.status)
    open_ticket = exists().where(tickets.c.id == _ROW.ticket_id, tickets.c.closed_at.is_(None))
    pending = exists().where(approvals.c.id == _ROW.approval_id, approvals.c.status == "pending")
    new_order = exists().where(orders.c.id == _ROW.order_id, orders.c.status == "new")
    general = and_(_ROW.conversation_id.is_(None), _ROW.created_at > now - TEXT_KEPT_SECONDS)
    query = (
        select(_ROW.agent, _ROW.ticket_id, cause)
        .select_from(staff_messages.outerjoin(sends, _BOUNCE))
        .where(cause.is_not(None), or_(open_ticket, pending, new_order, general))
    )
    return [tuple(row) for row in connection.execute(query.order_by(_ROW.id).limit(200))]


def tidy(connection: Connection, now: float) -> None:
    connection.execute(delete(staff_messages).where(_ROW.created_at < now - KEPT_SECONDS))
    of_the_day = or_(_ROW.text.is_not(None), and_(_ROW.kind == "summary", _ROW.due_at.is_not(None)))
    stale = update(staff_messages).where(_ROW.created_at < now - TEXT_KEPT_SECONDS, of_the_day)
    connection.execute(stale.values(text=None, due_at=None))
