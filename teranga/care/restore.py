"""Puts a staged backup in the place of an install's data, in one transaction."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, select, update

from teranga.care import checkpoints, keeping, numbering, rows
from teranga.care.backup import carried_tables
from teranga.care.errors import CareError
from teranga.care.progress import Report, counted
from teranga.care.staging import Staged
from teranga.domain.delivery import DOUBT_SECONDS
from teranga.domain.messages import CHORE_CHANNEL, Address, Inbound
from teranga.store import binding, conversations, erased_ids, schema, search, threads, transcript
from teranga.store.database import Database
from teranga.store.mailbox import Letter, Mailboxes

# How long staff have to decide an approval again.
_RECONSIDER_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Withheld:
    """What the backup still had to do, and its install may have done since."""

    replies_in_doubt: int
    approvals_to_decide_again: list[int]
    events_dropped: int


@dataclass(frozen=True)
class Outcome:
    withheld: Withheld
    # Waiting messages that were no longer in Redis, and go to a person.
    messages_in_doubt: int
    still_forgotten: int
    # Those that an install with data of its own has gained.
    accounts_added: list[str]


def is_empty(connection: Connection) -> bool:
    return not any(connection.scalar(select(select(table).exists())) for table in carried_tables())


def restore(
    staged: Staged, database: Database, mailboxes: Mailboxes, report: Report, *, overwrite: bool
) -> Outcome:
    """Replace the install's data, less what `keeping` keeps. Call it within a `standstill`."""
    threads.open_checkpointer(database)  # makes the threads' tables
    with database.write() as connection:
        database.allow_pauses(connection)
        own = None if is_empty(connection) else keeping.Own.read(connection)
        if own and not overwrite:
            raise CareError("this install has just received data: nothing was changed")
        # Before the copy, so that their words reach none of the install's files.
        with staged.database.write() as backup:
            forgotten = keeping.erase_again(connection, backup)
        version = _highest_version(connection)
        handled = _handled_since(connection, staged)
        replace_data(connection, staged.database, staged.backup.manifest.last_ids, report)
        now = database.now()
        for message, arrived_at in handled:
            _record_only(connection, message, arrived_at, now)
        withheld = _withhold(connection, now)
        added = own.put_back(connection, now) if own else []
        # Past every version read before, so that nothing begun on the old data can commit.
        ahead = max(version, _highest_version(connection)) + 1
        connection.execute(update(schema.conversations).values(version=ahead))
        search.drop_deleted(connection)
        mail = {
            address: _unerased(connection, address, letters)
            for address, letters in staged.backup.mail()
            if address not in forgotten
        }
    binding.bind(database, mailboxes.redis)
    in_doubt = sum(
        mailboxes.put_back(address, letters) for address, letters in mail.items() if letters
    )
    return Outcome(withheld, in_doubt, len(forgotten), added)


def _unerased(connection: Connection, address: Address, letters: list[Letter]) -> list[Letter]:
    if address.channel == CHORE_CHANNEL:
        return letters
    erased = erased_ids.among(connection, address, (letter.body["id"] for letter in letters))
    return [letter for letter in letters if letter.body["id"] not in erased]


def _highest_version(connection: Connection) -> int:
    return int(connection.scalar(select(func.max(schema.conversations.c.version))) or 0)


def _handled_since(connection: Connection, staged: Staged) -> list[tuple[Inbound, float]]:
    """Keep this install from answering again what it answered after the backup was taken.

    Return those of them that the backup holds as waiting.
    """
    handled, said, who = [], schema.messages.c, schema.conversations.c
    for address, letters in staged.backup.mail():
        if conversation := conversations.find(connection, address):
            ids = [letter.body["id"] for letter in letters]
            done = transcript.recorded_ids(connection, conversation.id, ids)
            erased_ids.add(connection, address, done)
            handled += [(Inbound(**x.body), x.arrived_at) for x in letters if x.body["id"] in done]
    later = select(who.channel, who.customer, said.id).join_from(
        schema.messages, schema.conversations
    )
    later = later.where(said.author != "bot", said.created_at >= staged.backup.manifest.taken_at)
    for channel, customer, message_id in connection.execute(later).all():
        erased_ids.add(connection, Address(channel, customer), [message_id])
    return handled


def replace_data(
    connection: Connection, database: Database, last_ids: Mapping[str, int], report: Report
) -> None:
    """Replace the rows and threads by those of another database."""
    tables = carried_tables()
    for table in reversed(tables):
        if table is not schema.erased_ids:
            connection.execute(delete(table))
    threads.erase(connection, threads.ids(connection))
    with database.read() as source:
        for table in tables:
            add = erased_ids.ADD if table is schema.erased_ids else insert(table)
            for batch in rows.batches(table, counted(rows.read(source, table), table.name, report)):
                connection.execute(add, batch)
            numbering.continue_after(connection, table, last_ids.get(table.name, 0))
        checkpoints.write(connection, counted(checkpoints.read(source), "threads", report))


def _record_only(connection: Connection, message: Inbound, arrived_at: float, now: float) -> None:
    address = message.address
    found = conversations.find(connection, address) or conversations.create(
        connection, address, now
    )
    if not (message.notice or transcript.recorded_ids(connection, found.id, [message.id])):
        transcript.record(connection, found.id, message, arrived_at)


def _withhold(connection: Connection, now: float) -> Withheld:
    replies = connection.execute(
        update(schema.messages)
        .where(schema.messages.c.status.in_(["queued", "sending"]))
        .values(status="unknown", error="restored", due_at=now + DOUBT_SECONDS)
    )
    approvals = connection.scalars(
        update(schema.approvals)
        .where(schema.approvals.c.status.in_(["accepted", "edited", "rejected"]))
        .where(schema.approvals.c.due_at.is_not(None))
        .values(status="pending", decided_by=None, decided_at=None, attempts=0)
        .values(due_at=now, deadline=now + _RECONSIDER_SECONDS)
        .returning(schema.approvals.c.id)
    ).all()
    alerts = update(schema.staff_messages).where(schema.staff_messages.c.due_at.is_not(None))
    connection.execute(alerts.values(due_at=None, error="restored", text=None))
    events = connection.execute(delete(schema.events))
    return Withheld(replies.rowcount, sorted(approvals), events.rowcount)
