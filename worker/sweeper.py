"""Finds the work that SQL says is due, whether or not Redis was ever told of it."""

from teranga.store import outbox
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes


def wake_due_rows(database: Database, mailboxes: Mailboxes) -> None:
    with database.read() as connection:
        due = outbox.due_addresses(connection, database.now())
    mailboxes.wake(*due)
