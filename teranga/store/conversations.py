"""A conversation's row. Its version is what makes a stale worker's commit fail."""

from typing import Any

from sqlalchemy import Connection, insert, select, update

from teranga.domain.messages import Address, Conversation
from teranga.store.schema import conversations


def find(connection: Connection, address: Address) -> Conversation | None:
    query = select(conversations).filter_by(channel=address.channel, customer=address.customer)
    row = connection.execute(query).first()
    return Conversation(**row._asdict()) if row else None


def get(connection: Connection, conversation_id: int) -> Conversation:
    query = select(conversations).filter_by(id=conversation_id)
    return Conversation(**connection.execute(query).one()._asdict())


def create(connection: Connection, address: Address, now: float) -> Conversation:
    values = {"channel": address.channel, "customer": address.customer, "created_at": now}
    statement = insert(conversations).returning(conversations)
    row = connection.execute(statement, {**values, "version": 0, "settled_seq": 0}).one()
    return Conversation(**row._asdict())


def bump(connection: Connection, conversation_id: int, **changes: Any) -> None:
    """Note a change, which voids any turn that began before it."""
    connection.execute(
        update(conversations)
        .filter_by(id=conversation_id)
        .values(version=conversations.c.version + 1, **changes)
    )
