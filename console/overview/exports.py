"""CSV files that Excel opens as they are, and in which customers' text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from teranga.store import figures
from teranga.store.database import Database
from teranga.store.figures import Record, Span

PAGE_ROWS = 500

_TIMES = frozenset({"created_at", "deadline", "claimed_at", "first_reply_at", "closed_at"})
# Starts with a letter, and yet Excel would read a truth value or a date such as "mars 12".
_NOT_WORDS = re.compile(r"(true|false|vrai|faux|[^\W\d_]{3,9}\.?[ /-]*\d[\d ,/-]*)\s*", re.I)
# A spreadsheet that expects commas ignores our quotes, and starts a cell at each of these.
_INNER_FORMULA = re.compile(r'(?<=[,\t\r\n])(?="*[=+@-])')


@dataclass(frozen=True)
class Export:
    page: Callable[[Connection, Span, Record | None, int], list[Record]]
    columns: tuple[str, ...]


_WHO = ("conversation_id", "channel", "customer", "name")
EXPORTS = {
    "tickets": Export(
        figures.ticket_page,
        (
            "id", *_WHO, "status", "reason", "agent",
            "created_at", "deadline", "claimed_at", "first_reply_at", "closed_at",
        ),
    ),
    "messages": Export(
        figures.message_page,
        (
            "seq", *_WHO, "created_at", "author", "agent", "kind", "text",
            "route", "outcome", "status",
        ),
    ),
}  # fmt: skip


def csv_chunks(database: Database, export: Export, span: Span, zone: ZoneInfo) -> Iterator[bytes]:
    # Without the mark, Excel does not read the file as UTF-8.
    yield _lines([export.columns]).encode("utf-8-sig")
    after = None
    while True:
        # Ended before the yield: a slow reader would keep a connection, and the log from folding.
        with database.read() as connection:
            page = export.page(connection, span, after, PAGE_ROWS)
        if not page:
            return
        rows = ([_cell(name, row[name], zone) for name in export.columns] for row in page)
        yield _lines(rows).encode()
        after = page[-1]


def as_text(text: str) -> str:
    """With an apostrophe wherever a spreadsheet would see a formula, a number or a date."""
    if text and (not text[0].isalpha() or _NOT_WORDS.fullmatch(text)):
        text = f"'{text}"
    return _INNER_FORMULA.sub("'", text)


def _cell(column: str, value: str | float | None, zone: ZoneInfo) -> object:
    if isinstance(value, str):
        return as_text(value)
    if value is not None and column in _TIMES:
        return f"{datetime.fromtimestamp(value, zone):%Y-%m-%d %H:%M:%S}"
    return value


def _lines(rows: Iterable[Iterable[object]]) -> str:
    lines = io.StringIO()
    # French Excel keeps the comma for decimals.
    csv.writer(lines, delimiter=";").writerows(rows)
    return lines.getvalue()
