"""Staff's edits as rows. What may be done to one is in `teranga.sales.editing`."""

import uuid
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, insert, select, update

from teranga.domain.edits import Edit
from teranga.store import switches
from teranga.store.schema import edits


def listed(connection: Connection, limit: int | None = None, **equal: object) -> list[Edit]:
    """Latest first."""
    query = select(edits).filter_by(**equal).order_by(edits.c.id.desc()).limit(limit)
    return [Edit(**row._asdict()) for row in connection.execute(query)]


def in_force(connection: Connection) -> list[Edit]:
    """Oldest first."""
    return listed(connection, ended=None)[::-1]


def add(connection: Connection, now: float, **values: Any) -> Edit:
    row = connection.execute(insert(edits).returning(edits), values | {"created_at": now}).one()
    _new_edition(connection, now)
    return Edit(**row._asdict())


def end(connection: Connection, ids: Collection[int], why: str, now: float) -> None:
    if ids:
        connection.execute(update(edits).where(edits.c.id.in_(ids)).values(ended=why))
        _new_edition(connection, now)


def _new_edition(connection: Connection, now: float) -> None:
    switches.turn_off(connection, switches.EDITION)
    switches.turn_on(connection, switches.EDITION, uuid.uuid4().hex, now)
