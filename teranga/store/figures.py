"""What happened between two moments, for the overview. Each query runs along a date index."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Select,
    Table,
    and_,
    case,
    exists,
    func,
    or_,
    select,
    text,
    true,
)

from teranga.domain.period import Span
from teranga.store import orders as order_rows
from teranga.store.schema import baskets, conversations, lessons, messages, orders, tickets

# A row of an export, by column name.
Record = dict[str, Any]


def _within(span: Span, table: Table) -> ColumnElement[bool]:
    return and_(table.c.created_at >= span.start, table.c.created_at < span.end)


@dataclass(frozen=True)
class Traffic:
    received: int
    # The conversations in which the customer wrote, and those of them that needed only the bot.
    conversations: int
    by_bot: int


@dataclass(frozen=True)
class Service:
    opened: int
    missed: int
    resolved_late: int
    # Seconds to the first human reply, for each ticket that has had one.
    waits: list[float]


@dataclass(frozen=True)
class Sales:
    orders: int
    amount: int


@dataclass(frozen=True)
class Question:
    conversation_id: int
    text: str


def traffic(connection: Connection, span: Span) -> Traffic:
    """Counts conversations, not replies: a paused or silenced bot leaves no reply to count."""
    answer = and_(
        messages.c.author == "bot",
        messages.c.outcome == "answered",
        messages.c.status.not_in(("failed", "cancelled")),
        # A greeting has no source.
        messages.c.details["sources", 0].as_string().is_not(None),
    )
    wrong = messages.c.seq.in_(select(lessons.c.reply_seq).where(lessons.c.reply_seq.is_not(None)))

    def among(table: Table, *conditions: ColumnElement[bool]) -> ColumnElement[bool]:
        rows = select(table.c.conversation_id).where(_within(span, table), *conditions)
        return each.c.conversation_id.in_(rows)

    each = (
        select(messages.c.conversation_id, func.count().label("received"))
        .where(_within(span, messages), messages.c.author == "customer")
        .group_by(messages.c.conversation_id)
        .subquery()
    )
    with_staff = exists().where(
        tickets.c.conversation_id == each.c.conversation_id,
        tickets.c.created_at < span.end,
        or_(tickets.c.closed_at.is_(None), tickets.c.closed_at >= span.start),
    )
    served = and_(
        or_(among(messages, answer), among(orders)),
        ~among(messages, wrong),
        ~among(baskets),
        ~with_staff,
    )
    query = select(
        func.coalesce(func.sum(each.c.received), 0), func.count(), func.count(case((served, 1)))
    )
    return Traffic(*map(int, connection.execute(query).one()))


def sales(connection: Connection, span: Span) -> Sales:
    """The orders placed in the span, but for those since cancelled."""
    query = select(func.count(), func.coalesce(func.sum(orders.c.total), 0))
    query = query.where(_within(span, orders), orders.c.status != "cancelled")
    return Sales(*map(int, connection.execute(query).one()))


def service(connection: Connection, span: Span, now: float) -> Service:
    """Of the tickets opened in the span. One that is closed with no reply is missed."""
    row = tickets.c
    unanswered = and_(row.first_reply_at.is_(None), row.closed_at.is_not(None))
    query = select(
        or_(unanswered, func.coalesce(row.first_reply_at, now) > row.deadline).label("missed"),
        (func.coalesce(row.closed_at, now) > row.resolve_by).label("late"),
        (row.first_reply_at - row.created_at).label("wait"),
    )
    rows = connection.execute(query.where(_within(span, tickets))).all()
    waits = [max(one.wait, 0) for one in rows if one.wait is not None]
    missed, late = sum(one.missed for one in rows), sum(bool(one.late) for one in rows)
    return Service(len(rows), missed, late, waits)


def work(connection: Connection, span: Span) -> dict[str, list[tuple[str, float]]]:
    """What agents did in the span: for each kind of deed, who did one and its figure."""
    row, by_staff = tickets.c, text("messages.author = 'agent'")  # as the index has it
    closed = and_(row.closed_at >= span.start, row.closed_at < span.end)
    replied = and_(row.first_reply_at >= span.start, row.first_reply_at < span.end)
    queries: dict[str, Select[*tuple[Any, ...]]] = {
        "replies": select(messages.c.agent, func.count())
        .where(by_staff, _within(span, messages))
        .group_by(messages.c.agent),
        "closed": select(row.agent, func.count()).where(closed).group_by(row.agent),
        "waits": select(row.first_reply_by, row.first_reply_at - row.created_at).where(replied),
        "ratings": select(row.agent, row.rating).where(closed, row.rating.is_not(None)),
    }
    return {
        kind: [(agent, figure) for agent, figure in connection.execute(query) if agent]
        for kind, query in queries.items()
    }


def unanswered(connection: Connection, span: Span, limit: int, length: int) -> list[Question]:
    """The plain questions that the bot handed over, latest first, cut to `length` characters."""
    asked = messages.alias("asked")
    before = (
        # A photo or a voice note is handed over too, but no page of the shop would answer it.
        select(case((asked.c.kind == "text", func.substr(asked.c.text, 1, length))))
        .where(
            asked.c.conversation_id == messages.c.conversation_id,
            asked.c.seq < messages.c.seq,
            asked.c.author == "customer",
        )
        .order_by(asked.c.seq.desc())
        .limit(1)
        .scalar_subquery()
    )
    query = (
        select(messages.c.conversation_id, before.label("text"))
        .where(_within(span, messages))
        .where(messages.c.outcome == "escalated", messages.c.route == "simple")
        .order_by(messages.c.created_at.desc())
        .limit(limit)
    )
    return [Question(**row._asdict()) for row in connection.execute(query) if row.text]


def ticket_page(
    connection: Connection, span: Span, after: Record | None, limit: int
) -> list[Record]:
    return _page(connection, tickets.c.id, span, after, limit)


def order_page(
    connection: Connection, span: Span, after: Record | None, limit: int
) -> list[Record]:
    later = orders.c.id < after["id"] if after else true()
    return [
        vars(order)
        | {
            "reference": order.reference,
            "address": order.street,
            "lines": "\n".join(f"{line.name} × {line.quantity}" for line in order.lines),
        }
        for order in order_rows.where(connection, _within(span, orders), later, limit=limit)
    ]


def message_page(
    connection: Connection, span: Span, after: Record | None, limit: int
) -> list[Record]:
    return _page(connection, messages.c.seq, span, after, limit)


def _page(
    connection: Connection, key: Column[Any], span: Span, after: Record | None, limit: int
) -> list[Record]:
    """Oldest first. It resumes from a row, so each page can have a transaction of its own."""
    table = key.table
    query: Select[*tuple[Any, ...]] = select(
        *(column for column in table.c if column.name != "details"),
        conversations.c.channel,
        conversations.c.customer,
        conversations.c.name,
    ).join_from(table, conversations)
    if after:
        span = Span(after["created_at"], span.end)
        query = query.where(or_(table.c.created_at > span.start, key > after[key.name]))
    query = query.where(_within(span, table)).order_by(table.c.created_at, key).limit(limit)
    return [row._asdict() for row in connection.execute(query)]
