"""Rows of any table, as JSON holds them. Nothing here names a table."""

import base64
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from sqlalchemy import JSON, ColumnElement, Connection, LargeBinary, Table, null, select

Row = dict[str, Any]


def read(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> Iterator[Row]:
    query = select(table).where(*conditions).order_by(*table.primary_key)
    with connection.execute(query, execution_options={"yield_per": _at_once(table)}) as result:
        for row in result.mappings():
            yield dict(row)


def batches(table: Table, rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Ready to insert."""
    # Given None, such a column would store JSON's null and not SQL's.
    optional = [c.name for c in table.columns if c.nullable and isinstance(c.type, JSON)]
    ready = (row | {name: null() for name in optional if row[name] is None} for row in rows)
    while batch := list(islice(ready, _at_once(table))):
        yield batch


def encoded(row: Row) -> Row:
    return {
        name: base64.b64encode(value).decode() if isinstance(value, bytes) else value
        for name, value in row.items()
    }


def decoded(table: Table, row: Row) -> Row:
    return row | {
        name: base64.b64decode(row[name]) for name in _binary(table) if row[name] is not None
    }


def _binary(table: Table) -> list[str]:
    return [column.name for column in table.columns if isinstance(column.type, LargeBinary)]


def _at_once(table: Table) -> int:
    return 1 if _binary(table) else 500  # one file may weigh many megabytes
