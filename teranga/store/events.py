"""The outbox of what other systems are told. An event commits with the change it reports."""

import uuid
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, Row, delete, insert, select, update

from teranga.domain.approvals import Approval
from teranga.domain.messages import Message
from teranga.domain.orders import Order
from teranga.domain.tickets import Ticket
from teranga.domain.views import ApprovalView, MessageView, OrderView, TicketView
from teranga.store import conversations, media
from teranga.store.schema import events

# An option of the engine. Messages are many, so their events are written only when wanted.
TELLS_OF_MESSAGES = "tells_of_messages"


def add(connection: Connection, type_: str, about: Ticket | Approval | Order, now: float) -> None:
    views: dict[type, Any] = {Ticket: TicketView, Approval: ApprovalView, Order: OrderView}
    _add(connection, type_, about.conversation_id, views[type(about)].of(about), now)


def add_for_message(connection: Connection, type_: str, message: Message, now: float) -> None:
    if connection.get_execution_options().get(TELLS_OF_MESSAGES):
        address = conversations.get(connection, message.conversation_id).address
        files = media.of(connection, [message.seq]).get(message.seq, [])
        _add(
            connection, type_, message.conversation_id, MessageView.of(message, address, files), now
        )


def _add(
    connection: Connection, type_: str, conversation_id: int, view: BaseModel, now: float
) -> None:
    values = {
        "key": f"msg_{uuid.uuid4().hex}",
        "conversation_id": conversation_id,
        "type": type_,
        "data": view.model_dump(mode="json"),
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
