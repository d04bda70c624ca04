"""Lists the work that belongs to no customer, and finds what is due. One worker does each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Column

from graphs.routing import RoutingGraph
from teranga.adapters.outgoing_webhook import OutgoingWebhook
from teranga.care import retention
from teranga.domain.messages import Address
from teranga.sales.checkouts import PAYMENTS, Checkouts
from teranga.sales.editing import Editor
from teranga.staff import rounds
from teranga.staff.outgoing import ALERTING, Dispatch
from teranga.store import due, schema
from teranga.store.database import Database
from teranga.store.lease import Lease
from teranga.store.mailbox import RECEIPTS, Mailboxes
from teranga.store.trials import TRIALS
from worker.chores.events import EVENTS, Events
from worker.chores.receipts import Receipts
from worker.chores.reminders import REMINDERS, Reminders
from worker.chores.trials import Trials

_JUST_NOW_SECONDS = 0.5


@dataclass(frozen=True)
class Chore:
    """It is woken by a timer, by a column's time coming, or else by a letter in its mailbox."""

    address: Address
    handle: Callable[[Lease], None]
    every_seconds: float | None = None
    due_column: Column[Any] | None = None


def list_chores(
    checkouts: Checkouts,
    editor: Editor,
    graph: RoutingGraph,
    webhook: OutgoingWebhook | None,
    retention_days: int | None,
) -> list[Chore]:
    book = checkouts.book
    database, mailboxes, adapters, profile = (
        book.database,
        book.mailboxes,
        book.adapters,
        book.profile,
    )
    alerts = Dispatch(database, mailboxes, adapters, profile)
    erase = retention.Retention(database, retention_days)
    return [
        Chore(RECEIPTS, Receipts(database, mailboxes, adapters, profile)),
        Chore(TRIALS, Trials(database, mailboxes.redis, graph, profile)),
        Chore(REMINDERS, Reminders(database, mailboxes, profile), None, schema.tickets.c.remind_at),
        Chore(EVENTS, Events(database, webhook), None, schema.events.c.due_at),
        Chore(ALERTING, alerts, None, schema.staff_messages.c.due_at),
        Chore(PAYMENTS, checkouts.look_up_due, None, schema.transfers.c.due_at),
        Chore(rounds.ROUNDS, rounds.Rounds(database, profile, editor), rounds.EVERY_SECONDS),
        Chore(retention.RETENTION, erase, retention.EVERY_SECONDS if retention_days else None),
    ]


def wake_due_rows(database: Database, mailboxes: Mailboxes, chores: Sequence[Chore]) -> None:
    """Wake what SQL says is due, whether or not Redis was ever told of it."""
    with database.read() as connection:
        now = database.now()
        # A reply that has only just been queued is in its own turn's hands.
        addresses = due.conversations_with_work(connection, now - _JUST_NOW_SECONDS)
        for chore in chores:
            if chore.due_column is not None and due.has_come(connection, chore.due_column, now):
                addresses.add(chore.address)
    mailboxes.wake(*addresses)
