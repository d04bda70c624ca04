"""Where LangGraph keeps each customer's thread: one checkpoint, beside the transcript."""

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import Connection, text

from teranga.domain.messages import CHORE_CHANNEL
from teranga.store.database import Database
from teranga.store.migrations import schema_lock

# Given no id, LangGraph would start from the newest checkpoint, which may be a crash's orphan.
NO_CHECKPOINT = "00000000-0000-0000-0000-000000000000"


def approval_thread(approval_id: int) -> str:
    return f"{CHORE_CHANNEL}:approval:{approval_id}"


def open_checkpointer(database: Database) -> BaseCheckpointSaver[str]:
    connection = database.connect()
    # The commit that follows a checkpoint syncs the same log.
    connection.execute("PRAGMA synchronous=NORMAL")
    saver = SqliteSaver(connection)
    saver.lock = database.writer
    with schema_lock(database):
        saver.setup()
    return saver


def keep_only(connection: Connection, thread_id: str, checkpoint_id: str) -> None:
    """Delete a thread's other checkpoints, inside the commit that adopts this one.

    Any other turn under way began from an older version and cannot commit, so nothing that is
    deleted here can still be adopted.
    """
    for table in ("checkpoints", "writes"):
        connection.execute(
            text(f"DELETE FROM {table} WHERE thread_id = :thread AND checkpoint_id != :kept"),  # noqa: S608
            {"thread": thread_id, "kept": checkpoint_id},
        )
