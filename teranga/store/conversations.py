"""A conversation's row. Its version is what makes a stale worker's commit fail."""

from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from teranga.domain.messages import Address, Conversation
from teranga.store.schema import conversations

# The statements of every turn are built once: building one costs more than running it.
_FIND = select(conversations).filter_by(
    channel=bindparam("channel"), customer=bindparam("customer")
)
_CREATE = insert(conversations).returning(conversations)
_BUMP = (
    update(conversations).filter_by(id=bindparam("key")).values(version=conversations.c.version + 1)
)


def find(connection: Connection, address: Address) -> Conversation | None:
    row = connection.execute(_FIND, vars(address)).first()
    return Conversation(**row._asdict()) if row else None


def known_as(connection: Connection, channel: str, user_id: str) -> Conversation | None:
    """Find a customer by the provider's second id for her."""
    query = select(conversations).filter_by(channel=channel, user_id=user_id)
    row = connection.execute(query.order_by(conversations.c.id)).first()
    return Conversation(**row._asdict()) if row else None


def get(connection: Connection, conversation_id: int) -> Conversation:
    query = select(conversations).filter_by(id=conversation_id)
    return Conversation(**connection.execute(query).one()._asdict())


def create(connection: Connection, address: Address, now: float) -> Conversation:
    values = {"channel": address.channel, "customer": address.customer, "created_at": now}
    row = connection.execute(_CREATE, {**values, "version": 0, "settled_seq": 0}).one()
    return Conversation(**row._asdict())


def bump(connection: Connection, conversation_id: int, **changes: Any) -> None:
    """Note a change, which voids any turn that began before it."""
    connection.execute(_BUMP, {"key": conversation_id, **changes})
