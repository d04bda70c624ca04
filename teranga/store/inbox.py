"""What the console lists: pages of tickets, counts, and conversations found by a search."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import (
    ColumnElement,
    Connection,
    and_,
    exists,
    func,
    literal,
    or_,
    select,
    tuple_,
)

from teranga.domain.messages import Conversation, Message
from teranga.domain.phones import canonical_phone
from teranga.domain.tickets import Ticket
from teranga.store import transcript
from teranga.store.schema import (
    approvals,
    conversations,
    is_key,
    lessons,
    messages,
    orders,
    tickets,
)

View = Literal["waiting", "mine", "all", "closed"]
# The sort key and the id of the last row of the page before.
Cursor = tuple[float, int]

_UNFINISHED = tickets.c.closed_at.is_(None)
_TICKETS = select(
    tickets, conversations.c.channel, conversations.c.customer, conversations.c.name
).join(conversations)
_ACCENTED = {"a": "àâäã", "c": "ç", "e": "éèêë", "i": "îï", "n": "ñ", "o": "ôöó", "u": "ùûü"}


@dataclass(frozen=True)
class Counts:
    flagged: int
    approvals: int
    suggestions: int
    orders: int


def counts(connection: Connection) -> Counts:
    flagged = select(func.count()).where(_UNFINISHED, tickets.c.flag.is_not(None))
    pending = select(func.count()).where(approvals.c.status == "pending")
    suggested = select(func.count()).select_from(lessons).filter_by(status="pending", kind="faq")
    ordered = select(func.count()).where(
        or_(orders.c.status == "new", orders.c.payment == "claimed")
    )
    return Counts(*(connection.scalar(q) or 0 for q in (flagged, pending, suggested, ordered)))


def page(
    connection: Connection, view: View, agent: str, after: Cursor | None, limit: int
) -> list[Ticket]:
    """By keyset, so that the last page costs what the first does."""
    if view == "closed":
        query = _TICKETS.where(tickets.c.closed_at.is_not(None))
        query = query.order_by(tickets.c.closed_at.desc(), tickets.c.id.desc())
        if after:
            query = query.where(tuple_(tickets.c.closed_at, tickets.c.id) < after)
    else:
        query = _TICKETS.where(_UNFINISHED).order_by(tickets.c.rank, tickets.c.id)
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


def search(
    connection: Connection, typed: str, country: str, before: int | None, limit: int
) -> list[Conversation]:
    """By name, number, words said or `#ticket`, newest conversation first."""
    ours = conversations.c
    matches = [
        _holds(ours.name, typed),
        ours.customer.icontains(typed, autoescape=True),
        exists().where(messages.c.conversation_id == ours.id, _holds(messages.c.text, typed)),
    ]
    if re.fullmatch(r"[0-9\s+.()-]+", typed) and len(digits := re.sub(r"\D", "", typed)) > 3:
        # The last eight digits outlive a change of numbering plan.
        matches.append(ours.customer.contains(digits))
        if phone := canonical_phone(typed, country):
            matches.append(ours.customer.endswith(phone[-8:]))
    if re.fullmatch(r"#[0-9]{1,18}", typed):
        matches = [ours.id.in_(select(tickets.c.conversation_id).filter_by(id=int(typed[1:])))]
    query = select(conversations).where(or_(*matches)).order_by(ours.id.desc()).limit(limit)
    if before:
        query = query.where(ours.id < before)
    return [Conversation(**row._asdict()) for row in connection.execute(query)]


def _holds(column: ColumnElement[Any], typed: str) -> ColumnElement[bool]:
    """Whatever the case and the accents. LIKE goes first, as the expression is slow in SQLite."""
    loose, exact = "", ""
    for letter in unicodedata.normalize("NFC", typed.lower()):
        plain = unicodedata.normalize("NFD", letter)[0]
        forms = letter + plain + _ACCENTED.get(plain, "")
        loose += plain if forms.isascii() and plain.isalnum() else "_"
        exact += f"[{forms}{forms.upper()}]" if letter.isalpha() else re.escape(letter)
    return and_(column.ilike(literal(f"%{loose}%")), column.regexp_match(exact))
