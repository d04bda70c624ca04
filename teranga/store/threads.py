"""Where LangGraph keeps each customer's thread: one checkpoint, beside the transcript."""

from typing import TYPE_CHECKING, cast

from sqlalchemy import Connection, inspect, text

from teranga.domain.messages import CHORE_CHANNEL
from teranga.store.database import Database, SqliteDatabase

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

    from teranga.store.postgres import PostgresDatabase

# Given no id, LangGraph would start from the newest checkpoint, which may be a crash's orphan.
NO_CHECKPOINT = "00000000-0000-0000-0000-000000000000"

_OTHERS = "WHERE thread_id = :thread AND checkpoint_id != :kept"
_PRUNE = {
    "sqlite": [text(f"DELETE FROM {table} {_OTHERS}") for table in ("checkpoints", "writes")],  # noqa: S608
    # There the values are kept apart, and a checkpoint shares the unchanged ones with its parent.
    "postgresql": [
        text(
            f"WITH older AS (DELETE FROM checkpoints {_OTHERS}),"  # noqa: S608
            f" written AS (DELETE FROM checkpoint_writes {_OTHERS})"
            " DELETE FROM checkpoint_blobs b WHERE thread_id = :thread AND NOT EXISTS ("
            "SELECT FROM checkpoints c WHERE c.thread_id = :thread AND c.checkpoint_id = :kept"
            " AND c.checkpoint_ns = b.checkpoint_ns"
            " AND c.checkpoint -> 'channel_versions' ->> b.channel = b.version)"
        )
    ],
}


def approval_thread(approval_id: int) -> str:
    return f"{CHORE_CHANNEL}:approval:{approval_id}"


def open_checkpointer(database: Database) -> "BaseCheckpointSaver[str]":
    if not isinstance(database, SqliteDatabase):
        from teranga.store.postgres_saver import PooledSaver

        pooled = PooledSaver(cast("PostgresDatabase", database))
        with database.schema_lock():
            pooled.setup()
        return pooled
    from langgraph.checkpoint.sqlite import SqliteSaver

    connection = database.connect()
    # The commit that follows a checkpoint syncs the same log.
    connection.execute("PRAGMA synchronous=NORMAL")
    saver = SqliteSaver(connection)
    saver.lock = database.writer
    with database.schema_lock():
        saver.setup()
    return saver


def keep_only(connection: Connection, thread_id: str, checkpoint_id: str) -> None:
    """Delete a thread's other checkpoints, inside the commit that adopts this one.

    Any other turn under way began from an older version and cannot commit, so nothing that is
    deleted here can still be adopted.
    """
    for statement in _PRUNE[connection.dialect.name]:
        connection.execute(statement, {"thread": thread_id, "kept": checkpoint_id})


def exist(connection: Connection) -> bool:
    """Their tables are made by the first worker, and not by a migration."""
    return inspect(connection).has_table("checkpoints")


def erase(connection: Connection, thread_ids: list[str]) -> None:
    if exist(connection):
        for thread_id in thread_ids:
            keep_only(connection, thread_id, NO_CHECKPOINT)


def ids(connection: Connection) -> list[str]:
    query = text("SELECT DISTINCT thread_id FROM checkpoints")
    return list(connection.scalars(query)) if exist(connection) else []
