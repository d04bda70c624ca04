"""Hashes of what was erased, which keep a redelivery or a restore from bringing it back."""

import hashlib
import json
from collections.abc import Iterable
from typing import Literal

from sqlalchemy import Connection, bindparam, select, text

from teranga.domain.messages import Address
from teranga.store.schema import erased_ids

Marked = Literal["conversation", "agent"]

ADD = text("INSERT INTO erased_ids VALUES (:digest) ON CONFLICT DO NOTHING")
_AMONG = select(erased_ids).where(erased_ids.c.digest.in_(bindparam("digests", expanding=True)))


def add(connection: Connection, address: Address, ids: Iterable[str]) -> None:
    if rows := [{"digest": _digest(address.key, message_id)} for message_id in ids]:
        connection.execute(ADD, rows)


def among(connection: Connection, address: Address, ids: Iterable[str]) -> set[str]:
    asked = {_digest(address.key, message_id): message_id for message_id in ids}
    return {asked[found] for found in connection.scalars(_AMONG, {"digests": list(asked)})}


def mark(connection: Connection, kind: Marked, key: int | str, created_at: float) -> None:
    """Note that a row is gone for good. Its date tells it from another that has its key."""
    connection.execute(ADD, {"digest": _digest(kind, key, float(created_at))})


def is_marked(connection: Connection, kind: Marked, key: int | str, created_at: float) -> bool:
    return bool(connection.scalar(_AMONG, {"digests": [_digest(kind, key, float(created_at))]}))


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
