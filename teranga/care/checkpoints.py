"""Carries LangGraph's threads through its own savers, whose tables differ between databases."""

import base64
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import Connection

from teranga.care.rows import Row
from teranga.store import threads


class _JoinedSaver(SqliteSaver):
    """Works inside the transaction that its connection already has: the stock one commits."""

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:  # noqa: ARG002
        with closing(self.conn.cursor()) as cursor:
            yield cursor


def read(connection: Connection) -> Iterator[Row]:
    saver = _saver(connection)
    for thread_id in threads.ids(connection):
        for saved in list(saver.list({"configurable": {"thread_id": thread_id}})):
            kind, state = saver.serde.dumps_typed([saved.checkpoint, saved.pending_writes or []])
            parent = saved.parent_config["configurable"] if saved.parent_config else {}
            yield {
                "thread_id": thread_id,
                "checkpoint_ns": saved.config["configurable"]["checkpoint_ns"],
                "parent": parent.get("checkpoint_id"),
                "metadata": saved.metadata,
                "type": kind,
                "state": base64.b64encode(state).decode(),
            }


def write(connection: Connection, rows: Iterable[Row]) -> None:
    saver = _saver(connection)
    for row in rows:
        checkpoint, writes = saver.serde.loads_typed((row["type"], base64.b64decode(row["state"])))
        place = {name: row[name] for name in ("thread_id", "checkpoint_ns")}
        saved = saver.put(
            {"configurable": {**place, "checkpoint_id": row["parent"]}},
            checkpoint,
            row["metadata"],
            checkpoint["channel_versions"],
        )
        # A pause is one of these writes.
        for task_id, own in groupby(sorted(writes, key=lambda w: w[0]), key=lambda w: w[0]):
            saver.put_writes(saved, [(channel, value) for _, channel, value in own], task_id)


def _saver(connection: Connection) -> BaseCheckpointSaver[str]:
    driver: Any = connection.connection.driver_connection
    if connection.dialect.name == "postgresql":
        from teranga.store.postgres_saver import JoinedSaver

        return JoinedSaver(driver)
    return _JoinedSaver(driver)
