"""Who changed what."""

from typing import Any

from sqlalchemy import Row, insert, select

from teranga.domain.limits import storable
from teranga.store.database import Database
from teranga.store.schema import journal


def record(database: Database, agent: str, action: str, subject: str = "") -> None:
    """`action` is a key of the console's table `journal`."""
    row = {"agent": agent, "action": action, "subject": storable(subject[:2000])}
    with database.write() as connection:
        connection.execute(insert(journal), row | {"created_at": database.now()})


def latest(database: Database, limit: int, **equal: object) -> list[Row[Any]]:
    query = select(journal).filter_by(**equal).order_by(journal.c.id.desc()).limit(limit)
    with database.read() as connection:
        return list(connection.execute(query))
