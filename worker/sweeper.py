"""Finds the work that SQL says is due, whether or not Redis was ever told of it."""

from itertools import compress

from teranga.staff.dispatch import ALERTING
from teranga.store import due
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes
from worker.reminders import REMINDERS
from worker.telling import EVENTS


def wake_due_rows(database: Database, mailboxes: Mailboxes) -> None:
    with database.read() as connection:
        now = database.now()
        addresses = due.conversations_with_work(connection, now)
        chores = compress([REMINDERS, EVENTS, ALERTING], due.chores(connection, now))
    mailboxes.wake(*addresses, *chores)
