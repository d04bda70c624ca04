"""What a restore keeps of the install that it replaces: erasures, opt-outs and accounts."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from teranga.care import erasure, rows
from teranga.domain.messages import Address, Conversation
from teranga.store import accounts, conversations, erased_ids, schema, tickets


def erase_again(install: Connection, backup: Connection) -> list[Address]:
    """Erase from a staged backup the customers whom the install forgot, and return them."""
    # The blank rows are about to be replaced, and a later restore must still know of them.
    for blank in _conversations(install):
        if erasure.was_forgotten(blank):
            erased_ids.mark(install, "conversation", blank.id, blank.created_at)
    forgotten = [
        found
        for found in _conversations(backup)
        if found.channel != erasure.ERASED
        and erased_ids.is_marked(install, "conversation", found.id, found.created_at)
    ]
    for conversation in forgotten:
        erasure.erase(backup, conversation)
    return [conversation.address for conversation in forgotten]


@dataclass(frozen=True)
class Own:
    """The install's rows that outrank a backup's."""

    opted_out: list[Conversation]
    agents: list[rows.Row]
    logins: list[rows.Row]

    @classmethod
    def read(cls, connection: Connection) -> "Own":
        return cls(
            [found for found in _conversations(connection) if found.opted_out_at],
            list(rows.read(connection, schema.agents)),
            list(rows.read(connection, schema.logins)),
        )

    def put_back(self, connection: Connection, now: float) -> list[str]:
        """Write them over the restored rows. Return the accounts that only the backup had."""
        for conversation in self.opted_out:
            _opt_out(connection, conversation)
        added = self._merge_accounts(connection, now)
        connection.execute(delete(schema.logins))  # one of the backup's may have been ended since
        for login in self.logins:
            connection.execute(insert(schema.logins), login)
        return added

    def _merge_accounts(self, connection: Connection, now: float) -> list[str]:
        own, added = {row["name"]: row for row in self.agents}, []
        folded = {name.casefold() for name in own}
        for row in list(rows.read(connection, schema.agents)):
            name = row["name"]
            this = update(schema.agents).filter_by(name=name)
            removed = erased_ids.is_marked(connection, "agent", name, row["created_at"])
            if name in own:
                connection.execute(this.values(own.pop(name)))
            elif removed or name.casefold() in folded:
                _remove(connection, name, now)
            else:
                added.append(name)
                for phone in ("whatsapp", "telegram"):  # a phone speaks for one agent only
                    if any(row[phone] == other[phone] for other in self.agents):
                        connection.execute(this.values({phone: None}))
        for row in own.values():
            connection.execute(insert(schema.agents), row)
        return added


def _conversations(connection: Connection) -> list[Conversation]:
    return [
        Conversation(**row._asdict()) for row in connection.execute(select(schema.conversations))
    ]


def _opt_out(connection: Connection, was: Conversation) -> None:
    found = (
        conversations.find(connection, was.address)
        or (was.user_id and conversations.known_as(connection, was.channel, was.user_id))
        or conversations.create(connection, was.address, was.created_at)
    )
    conversations.bump(
        connection, found.id, opted_out_at=was.opted_out_at, user_id=found.user_id or was.user_id
    )


def _remove(connection: Connection, name: str, now: float) -> None:
    """Remove an account, and put her tickets back in the queue."""
    accounts.remove(connection, name)
    for ticket in tickets.listed(connection, "claimed", 100_000):
        if ticket.agent == name:
            tickets.change(
                connection, ticket, status="open", agent=None, claimed_at=None, remind_at=now
            )
