"""Hashes of erased messages' ids, which keep a redelivery from bringing the text back."""

import hashlib
import json
from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, select, text

from teranga.domain.messages import Address
from teranga.store.schema import erased_ids

ADD = text("INSERT INTO erased_ids VALUES (:digest) ON CONFLICT DO NOTHING")
_AMONG = select(erased_ids).where(erased_ids.c.digest.in_(bindparam("digests", expanding=True)))


def add(connection: Connection, address: Address, ids: Iterable[str]) -> None:
    if rows := [{"digest": _digest(address, message_id)} for message_id in ids]:
        connection.execute(ADD, rows)


def among(connection: Connection, address: Address, ids: Iterable[str]) -> set[str]:
    asked = {_digest(address, message_id): message_id for message_id in ids}
    return {asked[found] for found in connection.scalars(_AMONG, {"digests": list(asked)})}


def _digest(address: Address, message_id: str) -> str:
    return hashlib.sha256(json.dumps([address.key, message_id]).encode()).hexdigest()[:32]
