"""What the console lists: pages of tickets and of messages, and the counts of what waits."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, and_, exists, func, or_, select, tuple_

from teranga.domain.messages import Conversation, Message
from teranga.domain.tickets import Ticket
from teranga.store import transcript
from teranga.store.approvals import WAITING
from teranga.store.schema import conversations, is_key, lessons, messages, notes, orders, tickets
from teranga.store.tickets import TICKETS

View = Literal["waiting", "mine", "all", "closed"]
# The sort key and the id of the last row of the page before.
Cursor = tuple[float, int]

_UNFINISHED = tickets.c.closed_at.is_(None)

_JUST_HANDED = exists().where(
    notes.c.conversation_id == tickets.c.conversation_id,
    notes.c.kind == "handed",
    notes.c.created_at >= tickets.c.active_at,
)


@dataclass(frozen=True)
class Counts:
    # Her tickets that were just handed to her, or whose customer has written again.
    mine: int
    # These, and anyone's that are due soon, overdue or idle.
    urgent: int
    approvals: int
    suggestions: int
    orders: int


def counts(connection: Connection, agent: str) -> Counts:
    def count(*conditions: ColumnElement[bool]) -> int:
        return connection.scalar(select(func.count()).where(*conditions)) or 0

    mine = and_(tickets.c.agent == agent, or_(tickets.c.unread, _JUST_HANDED))
    return Counts(
        count(_UNFINISHED, mine),
        count(_UNFINISHED, or_(tickets.c.flag.is_not(None), mine)),
        count(WAITING),
        count(lessons.c.status == "pending", lessons.c.kind == "faq"),
        count(or_(orders.c.status == "new", orders.c.payment == "claimed")),
    )


def page(
    connection: Connection, view: View, agent: str, after: Cursor | None, limit: int
) -> list[Ticket]:
    """By keyset, so that the last page costs what the first does."""
    if view == "closed":
        query = TICKETS.where(tickets.c.closed_at.is_not(None))
        query = query.order_by(tickets.c.closed_at.desc(), tickets.c.id.desc())
        if after:
            query = query.where(tuple_(tickets.c.closed_at, tickets.c.id) < after)
    else:
        query = TICKETS.where(_UNFINISHED).order_by(tickets.c.rank, tickets.c.id)
        if view != "all":
            query = query.where(tickets.c.agent == (agent if view == "mine" else None))
        if after:
            query = query.where(tuple_(tickets.c.rank, tickets.c.id) > after)
    return [Ticket(**row._asdict()) for row in connection.execute(query.limit(limit))]


def conversation(connection: Connection, conversation_id: int) -> Conversation | None:
    if not is_key(conversation_id):
        return None
    row = connection.execute(select(conversations).filter_by(id=conversation_id)).first()
    return Conversation(**row._asdict()) if row else None


def messages_before(
    connection: Connection, conversation_id: int, before: int | None, limit: int
) -> list[Message]:
    """Oldest first."""
    query = select(messages).filter_by(conversation_id=conversation_id)
    if before:
        query = query.where(messages.c.seq < before)
    return transcript.fetch(connection, query.order_by(messages.c.seq.desc()).limit(limit))[::-1]
