"""LangGraph's checkpointer for PostgreSQL, on the database's own bounded pool."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, cast

from langgraph.checkpoint.postgres import PostgresSaver
from psycopg import Cursor
from psycopg.rows import DictRow, dict_row

from teranga.store.postgres import PostgresDatabase


class PooledSaver(PostgresSaver):
    """The stock one makes threads take turns, pool or not, and lets psycopg's errors through."""

    def __init__(self, database: PostgresDatabase) -> None:
        super().__init__(cast(Any, None))  # only `_cursor` would use that connection
        self._database = database

    @contextmanager
    def _cursor(self, *, pipeline: bool = False) -> Iterator[Cursor[DictRow]]:
        with (
            self._database.bare() as connection,
            connection.transaction() if pipeline else nullcontext(),
            connection.cursor(binary=True, row_factory=dict_row) as cursor,
        ):
            yield cursor


class JoinedSaver(PostgresSaver):
    """Works inside the transaction that its connection already has."""

    @contextmanager
    def _cursor(self, *, pipeline: bool = False) -> Iterator[Cursor[DictRow]]:  # noqa: ARG002
        connection: Any = self.conn
        with connection.cursor(binary=True, row_factory=dict_row) as cursor:
            yield cursor
