"""Versions of the shop's files that are not in use, kept for an undo or a confirmation."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, delete, insert, select

from teranga.store.schema import is_key, kept_files

KEPT_SECONDS = 7 * 24 * 3600
MAX_KEPT = 20

# `pending` is an upload that would lose most rows, until staff confirm it.
State = Literal["replaced", "deleted", "pending"]
_ROW = kept_files.c


@dataclass(frozen=True)
class KeptFile:
    id: int
    name: str
    state: State
    created_at: float


def add(connection: Connection, name: str, state: State, data: bytes, now: float) -> int:
    row = {"name": name, "state": state, "data": data, "created_at": now}
    kept: int = connection.execute(insert(kept_files).returning(_ROW.id), row).scalar_one()
    latest = select(_ROW.id).order_by(_ROW.id.desc()).limit(MAX_KEPT)
    connection.execute(delete(kept_files).where(_ROW.id.not_in(latest)))
    return kept


def listed(connection: Connection) -> list[KeptFile]:
    query = select(_ROW.id, _ROW.name, _ROW.state, _ROW.created_at).order_by(_ROW.id.desc())
    return [KeptFile(*row) for row in connection.execute(query)]


def get(connection: Connection, kept_id: int) -> tuple[str, bytes] | None:
    query = select(_ROW.name, _ROW.data).filter_by(id=kept_id)
    row = connection.execute(query).first() if is_key(kept_id) else None
    return (row.name, row.data) if row else None


def remove(connection: Connection, **equal: object) -> None:
    connection.execute(delete(kept_files).filter_by(**equal))


def tidy(connection: Connection, now: float) -> None:
    connection.execute(delete(kept_files).where(_ROW.created_at < now - KEPT_SECONDS))
