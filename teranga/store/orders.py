"""Orders as rows. What may be done to one is in `teranga.sales`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, delete, func, insert, or_, select, update

from teranga.domain.catalogue import Line, as_quantity
from teranga.domain.orders import OPEN, Order, OrderStatus
from teranga.store import conversations as conversation_rows
from teranga.store import transfers
from teranga.store.schema import conversations, is_key, order_lines, orders

_ORDERS = select(
    orders, conversations.c.channel, conversations.c.customer, conversations.c.name
).join(conversations)
# Staff have something left to do: deliver it, check a payment, or give money back.
UNFINISHED = or_(
    orders.c.status.in_(OPEN),
    orders.c.payment == "claimed",
    and_(orders.c.status == "cancelled", orders.c.payment == "paid"),
)
UNPAID = and_(orders.c.status != "cancelled", orders.c.payment.in_(("unpaid", "claimed")))


def where(connection: Connection, *conditions: ColumnElement[bool], limit: int) -> list[Order]:
    """Latest first."""
    query = _ORDERS.where(*conditions).order_by(orders.c.id.desc()).limit(limit)
    rows, lines = connection.execute(query).all(), defaultdict(list)
    if not rows:
        return []
    ids = query.with_only_columns(orders.c.id)
    theirs = select(order_lines).where(order_lines.c.order_id.in_(ids)).order_by("position")
    for line in connection.execute(theirs):
        lines[line.order_id].append(
            Line(line.variant, line.name, as_quantity(line.quantity), line.unit_price)
        )
    money = transfers.by_order(connection, ids)
    return [Order(**row._asdict(), lines=lines[row.id], transfers=money[row.id]) for row in rows]


def get(connection: Connection, order_id: int) -> Order | None:
    if not is_key(order_id):
        return None
    return next(iter(where(connection, orders.c.id == order_id, limit=1)), None)


def by_token(connection: Connection, token: str) -> Order | None:
    return next(iter(where(connection, orders.c.pay_token == token, limit=1)), None)


def of(connection: Connection, conversation_id: int, limit: int = 20) -> list[Order]:
    return where(connection, orders.c.conversation_id == conversation_id, limit=limit)


def listed(
    connection: Connection,
    limit: int,
    *conditions: ColumnElement[bool],
    channel: str | None = None,
    customer: str | None = None,
    status: OrderStatus | None = None,
    before: int | None = None,
) -> list[Order]:
    wanted = (conversations.c.channel, channel), (conversations.c.customer, customer)
    equal = [column == value for column, value in (*wanted, (orders.c.status, status)) if value]
    return where(
        connection, *conditions, *equal, *[orders.c.id < before] if before else [], limit=limit
    )


def held(connection: Connection, since: float) -> dict[str, float]:
    """How many of each variant are in orders that are open, or were delivered since a moment."""
    delivered = and_(orders.c.status == "delivered", orders.c.closed_at >= since)
    query = select(order_lines.c.variant, func.sum(order_lines.c.quantity)).join(orders)
    query = query.where(or_(orders.c.status.in_(OPEN), delivered)).group_by(order_lines.c.variant)
    return dict(connection.execute(query).all())


def create(connection: Connection, lines: Sequence[Line], **values: Any) -> Order:
    row = {"status": "new", "payment": "unpaid", **values}
    order_id = connection.execute(insert(orders).returning(orders.c.id), row).scalar_one()
    _add_lines(connection, order_id, lines)
    return where(connection, orders.c.id == order_id, limit=1)[0]


def change(
    connection: Connection, order: Order, lines: Sequence[Line] = (), **values: Any
) -> Order:
    """It voids the customer's running turn, which may be changing the order as it was."""
    connection.execute(update(orders).filter_by(id=order.id).values(values))
    if lines:
        connection.execute(delete(order_lines).filter_by(order_id=order.id))
        _add_lines(connection, order.id, lines)
    conversation_rows.bump(connection, order.conversation_id)
    return where(connection, orders.c.id == order.id, limit=1)[0]


def _add_lines(connection: Connection, order_id: int, lines: Sequence[Line]) -> None:
    rows = [{"order_id": order_id, "position": n, **vars(line)} for n, line in enumerate(lines)]
    connection.execute(insert(order_lines), rows)
