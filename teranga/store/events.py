"""The outbox of what other systems are told. An event commits with the change it reports."""

import uuid
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from teranga.domain.approvals import Approval
from teranga.domain.orders import Order
from teranga.domain.tickets import Ticket
from teranga.domain.views import OrderView
from teranga.store.schema import events

_TOLD = {
    Ticket: ("id", "channel", "customer", "status", "reason", "agent", "flag", "deadline"),
    Approval: ("id", "channel", "customer", "action", "args", "status", "decided_by", "result"),
}


def add(connection: Connection, type_: str, about: Ticket | Approval | Order, now: float) -> None:
    if isinstance(about, Order):
        data = OrderView.of(about).model_dump(mode="json")
    else:
        data = {name: getattr(about, name) for name in _TOLD[type(about)]}
    values = {
        "key": f"msg_{uuid.uuid4().hex}",
        "conversation_id": about.conversation_id,
        "type": type_,
        "data": data,
    }
    connection.execute(insert(events), {**values, "created_at": now, "due_at": now})


def due(connection: Connection, now: float, limit: int) -> list[Row[Any]]:
    query = select(events).where(events.c.due_at <= now).order_by(events.c.due_at, events.c.id)
    return list(connection.execute(query.limit(limit)))


def retry(connection: Connection, event_id: int, at: float) -> None:
    statement = update(events).filter_by(id=event_id)
    connection.execute(statement.values(attempts=events.c.attempts + 1, due_at=at))


def forget(connection: Connection, event_ids: list[int]) -> None:
    connection.execute(delete(events).where(events.c.id.in_(event_ids)))
