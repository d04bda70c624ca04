"""Erases what is older than the retention period."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Column, Connection, Table, delete, exists, or_, select, true, union

from teranga.care import belongings
from teranga.care.erasure import EXPIRED, anonymise, erase_threads, keep_ids
from teranga.domain.messages import CHORE_CHANNEL, Address
from teranga.store import approvals, conversations, lessons, orders, schema, search
from teranga.store.database import Database
from teranga.store.lease import Lease

RETENTION = Address(CHORE_CHANNEL, "retention")
EVERY_SECONDS = 3600
_DAY_SECONDS = 24 * 3600
# Between two conversations, so that other processes get SQLite's write lock.
_PAUSE_SECONDS = 0.01


@dataclass(frozen=True)
class Retention:
    database: Database
    days: int | None

    def __call__(self, lease: Lease) -> None:
        if self.days is None:
            return
        cutoff = self.database.now() - self.days * _DAY_SECONDS
        with self.database.read() as connection:
            old = [select(link).where(is_old) for _, link, is_old in _dated(cutoff)]
            found = connection.scalars(union(*old)).all()
        for conversation_id in filter(None, found):
            with self.database.write() as connection:
                lease.check()
                if not _is_unfinished(connection, conversation_id):
                    _erase_old(connection, conversation_id, cutoff)
            time.sleep(_PAUSE_SECONDS)
        with self.database.write() as connection:
            if any(found):
                search.drop_deleted(connection)
            unmatched = delete(schema.sends).filter_by(message_seq=None)
            connection.execute(unmatched.where(schema.sends.c.created_at < cutoff))


def _dated(cutoff: float) -> Iterator[tuple[Table, Column[int], belongings.Condition]]:
    """Each table that has a conversation and a date, its link, and what makes a row old."""
    for table in reversed(schema.metadata.sorted_tables):
        date = table.c.get("closed_at", table.c.get("created_at"))
        for key in table.foreign_keys:
            if date is not None and key.references(schema.conversations):
                yield table, key.parent, (date < cutoff) & _may_expire(table)


def _may_expire(table: Table) -> belongings.Condition:
    return table.c.status != "accepted" if table is schema.lessons else true()


def _is_unfinished(connection: Connection, conversation_id: int) -> bool:
    """Then nothing of it goes: whoever takes it up needs what led there."""
    owing = {
        schema.tickets: schema.tickets.c.closed_at.is_(None),
        schema.orders: orders.UNFINISHED,
        schema.approvals: schema.approvals.c.due_at.is_not(None) | approvals.WAITING,
        schema.messages: schema.messages.c.due_at.is_not(None),
    }
    found = (exists().where(t.c.conversation_id == conversation_id, c) for t, c in owing.items())
    return bool(connection.scalar(select(or_(*found))))


def _erase_old(connection: Connection, conversation_id: int, cutoff: float) -> None:
    conversation = conversations.get(connection, conversation_id)
    keep_ids(connection, conversation, schema.messages.c.created_at < cutoff)
    # The next turn makes the thread again from what is left of the transcript.
    erase_threads(connection, conversation)
    for table, link, is_old in _dated(cutoff):
        chosen = is_old & (link == conversation_id)
        belongings.erase(connection, table, chosen)
        connection.execute(delete(table).where(chosen))
    theirs = belongings.of(schema.conversations, schema.conversations.c.id == conversation_id)
    left = (exists().select_from(t).where(c, _may_expire(t)) for t, c in theirs)
    if any(connection.scalar(select(found)) for found in left):
        conversations.bump(connection, conversation_id, checkpoint_id=None)
    elif conversation.opted_out_at:  # the number must stay, or their STOP would be forgotten
        conversations.bump(connection, conversation_id, checkpoint_id=None, name=None)
    else:
        # Only now: for as long as she is known, forgetting her must withdraw them.
        lessons.make_the_shops(connection, conversation_id)
        anonymise(connection, conversation, EXPIRED)
