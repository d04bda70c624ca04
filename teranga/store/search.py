"""Finds conversations through the database's full-text index."""

import re
from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Table,
    Text,
    column,
    func,
    select,
    table,
    text,
    union,
)

from teranga.domain.messages import Conversation
from teranga.domain.phones import canonical_phone
from teranga.domain.text import fold
from teranga.store.schema import conversations, messages, notes, orders, tickets

# Each table's indexed column.
_INDEXED = {messages: "text", notes: "text", conversations: "name"}
_MAX_WORDS = 8
_TICKET = re.compile(r"(?:ticket|#|no?°?)[ #no°]*([0-9]{1,18})")
_ORDER = re.compile(r"(?:commande |order )?c ?- ?([0-9]{1,18})")
# N'Diaye is also written Ndiaye.
_NASAL = r"\b([nm])'?(?=[bdgjk])"


def words_of(typed: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(_NASAL, r"\1", fold(typed)))[:_MAX_WORDS]


def conversations_with(
    connection: Connection, typed: str, country: str, before: int | None, limit: int
) -> list[Conversation]:
    """By name, phone, a message's or a note's words, ticket or order. Newest first."""
    ours, plain = conversations.c, fold(typed)
    holders = [select(ours.id).filter_by(customer=typed)]
    if ticket := _TICKET.fullmatch(plain):
        holders = [select(tickets.c.conversation_id).filter_by(id=int(ticket[1]))]
    elif words := words_of(typed):
        for source in _INDEXED:
            owner = source.c.get("conversation_id", source.c.id)
            holders.append(select(owner).where(_holds(connection, source, words)))
    if order := _ORDER.fullmatch(plain):
        holders.append(select(orders.c.conversation_id).filter_by(id=int(order[1])))
    if re.fullmatch(r"[0-9\s+.()-]+", typed) and len(digits := re.sub(r"\D", "", typed)) > 3:
        # The last eight digits outlive a change of numbering plan.
        for part in {digits, (canonical_phone(typed, country) or "")[-8:] or digits}:
            known = ours.customer.contains(part) | ours.phone.contains(part)
            holders.append(select(ours.id).where(known))
    query = select(conversations).where(ours.id.in_(union(*holders)))
    if before:
        query = query.where(ours.id < before)
    rows = connection.execute(query.order_by(ours.id.desc()).limit(limit))
    return [Conversation(**row._asdict()) for row in rows]


def matches(connection: Connection, typed: str, among: Collection[int]) -> dict[int, str]:
    """For each of these conversations, the latest message or note that holds the words."""
    found: dict[int, str] = {}
    for source in (notes, messages) if (words := words_of(typed)) else ():
        owner = source.c.conversation_id
        # The sum keeps SQLite from asking the index once for each message of each conversation.
        chosen = select(owner, source.c.text).where((owner + 0).in_(among))
        query = chosen.where(_holds(connection, source, words)).order_by(source.c.created_at)
        found |= dict(connection.execute(query).all())
    return found


def drop_deleted(connection: Connection) -> None:
    """SQLite's index only marks a deleted text's words. This rewrites it without them."""
    if connection.dialect.name == "sqlite":
        for index in (f"{source.name}_words" for source in _INDEXED):
            connection.execute(text(f"INSERT INTO {index} ({index}) VALUES ('optimize')"))  # noqa: S608


def _holds(connection: Connection, source: Table, words: list[str]) -> ColumnElement[Any]:
    """Each word begins one of the text's, in any order."""
    spellings = [dict.fromkeys([word, re.sub(_NASAL, r"\1 ", word)]) for word in words]
    if connection.dialect.name == "postgresql":
        each = (" | ".join(f"{way.replace(' ', ' <-> ')}:*" for way in ways) for ways in spellings)
        asked = func.to_tsquery(text("'simple'"), " & ".join(f"({ways})" for ways in each))
        return func.words(source.c[_INDEXED[source]]).bool_op("@@")(asked)
    each = (" OR ".join(f'"{way}"*' for way in ways) for ways in spellings)
    [key], linked = source.primary_key, column("id" if source is notes else "rowid", Text)
    index = table(f"{source.name}_words", linked, column(_INDEXED[source]))
    wanted = index.c[_INDEXED[source]].match(" AND ".join(f"({ways})" for ways in each))
    return key.in_(select(linked).where(wanted))
