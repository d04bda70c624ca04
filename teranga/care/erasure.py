"""Erases one customer's rows, threads and waiting messages."""

import uuid

from sqlalchemy import Connection, select

from teranga.care import belongings
from teranga.care.exclusion import leased
from teranga.care.progress import Report
from teranga.domain.messages import Address, Conversation
from teranga.store import changes, conversations, erased_ids, lessons, schema, search, threads
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes

# The channel of a conversation's row once it names nobody.
ERASED = "erased"
# Begins its `customer` when only its age blanked it. A restore may then bring it back.
EXPIRED = "expired-"


def forget(
    address: Address, database: Database, mailboxes: Mailboxes, report: Report
) -> dict[str, int]:
    """Return how much was erased of each kind, or nothing if the customer is unknown."""
    with leased(mailboxes, address, report):
        letters = mailboxes.letters(address)
        erased = {"waiting": len(letters)} if letters else {}
        with database.write() as connection:
            erased_ids.add(connection, address, (letter.body["id"] for letter in letters))
            threads.erase(connection, [address.key])  # a first turn that crashed leaves only that
            if conversation := conversations.find(connection, address):
                erased |= erase(connection, conversation)
                search.drop_deleted(connection)
        mailboxes.remove(address, letters)
    mailboxes.withdraw_jobs(address)
    changes.announce(mailboxes.redis, address, ticket=True)
    return erased


def was_forgotten(conversation: Conversation) -> bool:
    return conversation.channel == ERASED and not conversation.customer.startswith(EXPIRED)


def erase(connection: Connection, conversation: Conversation) -> dict[str, int]:
    """Erase a conversation's rows and threads. Return each table's count."""
    keep_ids(connection, conversation)
    erase_threads(connection, conversation)
    lessons.remove_phrasings_from(connection, conversation.id)
    theirs = schema.conversations.c.id == conversation.id
    erased = belongings.erase(connection, schema.conversations, theirs)
    anonymise(connection, conversation)
    return erased


def erase_threads(connection: Connection, conversation: Conversation) -> None:
    """Its own, and those of its approvals."""
    approvals = select(schema.approvals.c.id).filter_by(conversation_id=conversation.id)
    paused = map(threads.approval_thread, connection.scalars(approvals))
    threads.erase(connection, [conversation.address.key, *paused])


def keep_ids(
    connection: Connection, conversation: Conversation, *only: belongings.Condition
) -> None:
    """Of the messages that a provider may deliver again."""
    query = select(schema.messages.c.id).filter_by(conversation_id=conversation.id)
    ids = connection.scalars(query.where(schema.messages.c.author != "bot", *only))
    erased_ids.add(connection, conversation.address, ids)


def anonymise(connection: Connection, conversation: Conversation, prefix: str = "") -> None:
    """The row stays, blank: SQLite would give its id, and an open page, to another customer."""
    blank = {c.name: None for c in schema.conversations.columns if c.nullable}
    conversations.bump(
        connection, conversation.id, **blank, channel=ERASED, customer=prefix + uuid.uuid4().hex
    )
