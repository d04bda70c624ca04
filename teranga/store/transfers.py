"""Checkouts and claims as rows. What they do to an order is in `teranga.sales`."""

from collections import defaultdict
from typing import Any

from sqlalchemy import ColumnElement, Connection, insert, select, update

from teranga.domain.transfers import Transfer
from teranga.store.schema import transfers

_ROW = transfers.c


def _where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Transfer]:
    rows = connection.execute(select(transfers).where(*conditions).order_by(_ROW.id))
    return [Transfer(**row._asdict()) for row in rows]


def by_order(connection: Connection, order_ids: Any) -> dict[int, list[Transfer]]:
    """Oldest first. `order_ids` is a list, or a query that gives one."""
    found = defaultdict(list)
    for transfer in _where(connection, _ROW.order_id.in_(order_ids)):
        found[transfer.order_id].append(transfer)
    return found


def add(connection: Connection, order_id: int, now: float, **values: Any) -> None:
    connection.execute(insert(transfers), {"order_id": order_id, "created_at": now, **values})


def change(connection: Connection, transfer: Transfer, **values: Any) -> None:
    connection.execute(update(transfers).filter_by(id=transfer.id).values(values))


def order_proved_by(connection: Connection, proof: str, other_than: int) -> int | None:
    earlier = _where(connection, _ROW.proof == proof, _ROW.order_id != other_than)
    return earlier[0].order_id if earlier else None


def due(connection: Connection, now: float, limit: int) -> list[Transfer]:
    query = select(transfers).where(_ROW.due_at <= now).order_by(_ROW.due_at).limit(limit)
    return [Transfer(**row._asdict()) for row in connection.execute(query)]


def look_again(connection: Connection, now: float, **equal: object) -> None:
    """Make these checkouts due, unless they are known to be paid."""
    unpaid = update(transfers).filter_by(**equal).where(_ROW.status.in_(("open", "ended")))
    connection.execute(unpaid.values(due_at=now))
