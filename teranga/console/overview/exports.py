"""A period's orders, tickets and messages, as CSV files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from teranga.domain.cells import as_text, csv_bytes
from teranga.domain.period import Span
from teranga.domain.wording import Language, locale
from teranga.store import figures
from teranga.store.database import Database
from teranga.store.figures import Record

PAGE_ROWS = 500

_CODES = {name: name for name in ("channel", "reason", "payment", "kind", "author", "priority")}
_CODES |= {"route": "why", "outcome": "why"}
_TIMES = frozenset({"created_at", "deadline", "claimed_at", "first_reply_at", "closed_at"})


@dataclass(frozen=True)
class Export:
    page: Callable[[Connection, Span, Record | None, int], list[Record]]
    columns: tuple[str, ...]
    # The locales' table that words its `status`.
    statuses: str


_WHO = ("conversation_id", "channel", "customer", "name")
EXPORTS = {
    "orders": Export(
        figures.order_page,
        (
            "reference", *_WHO, "phone", "created_at", "status", "payment", "lines",
            "place", "address", "note", "delivery_fee", "total", "currency", "agent", "closed_at",
        ),
        "order",
    ),
    "tickets": Export(
        figures.ticket_page,
        (
            "id", *_WHO, "status", "reason", "agent",
            "created_at", "deadline", "claimed_at", "first_reply_at", "closed_at",
            "first_reply_by", "team", "priority", "rating",
        ),
        "ticket",
    ),
    "messages": Export(
        figures.message_page,
        (
            "seq", *_WHO, "created_at", "author", "agent", "kind", "text",
            "route", "outcome", "status",
        ),
        "delivery",
    ),
}  # fmt: skip


def csv_chunks(
    database: Database, export: Export, span: Span, zone: ZoneInfo, language: Language | None
) -> Iterator[bytes]:
    """With no language, the header and the codes are those that a program reads."""
    words = locale(language, "teranga.console") if language else {}
    tables = _CODES | {"status": export.statuses}

    def cell(name: str, value: Any) -> object:
        worded = words.get(f"{tables[name]}.{value}") if name in tables else None
        return _cell(name, worded.lstrip("✓ ") if worded else value, zone)

    yield csv_bytes([[words.get(f"column.{name}", name) for name in export.columns]], first=True)
    after = None
    while True:
        # Ended before the yield: a slow reader would keep a connection, and the log from folding.
        with database.read() as connection:
            page = export.page(connection, span, after, PAGE_ROWS)
        if not page:
            return
        rows = ([cell(name, row[name]) for name in export.columns] for row in page)
        yield csv_bytes(rows)
        after = page[-1]


def _cell(column: str, value: str | float | None, zone: ZoneInfo) -> object:
    if isinstance(value, str):
        return as_text(value)
    if value is not None and column in _TIMES:
        return f"{datetime.fromtimestamp(value, zone):%Y-%m-%d %H:%M:%S}"
    return value
