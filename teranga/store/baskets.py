"""Baskets as rows: at most one for a conversation."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, insert, select

from teranga.domain.basket import Basket
from teranga.store.schema import baskets, conversations

_OF = select(baskets.c.content).where(
    baskets.c.conversation_id == bindparam("conversation"),
    baskets.c.created_at >= bindparam("since"),
)


@dataclass(frozen=True)
class LeftBasket:
    conversation_id: int
    customer: str
    name: str | None
    basket: Basket
    changed_at: float


def of(connection: Connection, conversation_id: int, since: float = 0) -> Basket | None:
    """None also if it was last changed before `since`."""
    content = connection.scalar(_OF, {"conversation": conversation_id, "since": since})
    return Basket.model_validate(content) if content else None


def put(connection: Connection, conversation_id: int, basket: Basket | None, now: float) -> None:
    connection.execute(delete(baskets).filter_by(conversation_id=conversation_id))
    if basket:
        row = {"conversation_id": conversation_id, "content": basket.model_dump(mode="json")}
        connection.execute(insert(baskets), row | {"created_at": now})


def latest(connection: Connection, limit: int) -> list[LeftBasket]:
    query = select(baskets, conversations.c.customer, conversations.c.name).join(conversations)
    return [
        LeftBasket(
            row.conversation_id, row.customer, row.name, Basket(**row.content), row.created_at
        )
        for row in connection.execute(query.order_by(baskets.c.created_at.desc()).limit(limit))
    ]
