"""Everything that is held on one customer, as one JSON document."""

import json
from collections.abc import Iterable
from typing import TextIO

from teranga.care import belongings, rows
from teranga.care.errors import CareError
from teranga.domain.messages import Address
from teranga.store import conversations, schema
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes


class UnknownCustomerError(CareError):
    def __init__(self) -> None:
        super().__init__(
            "nothing is held on this customer: give the channel and the provider's id for them,"
            " as the console shows it"
        )


def export(address: Address, database: Database, mailboxes: Mailboxes, out: TextIO) -> None:
    """Written row by row, since it holds their files."""
    letters = mailboxes.letters(address)  # first, as in a backup
    with database.read() as connection:
        database.allow_pauses(connection)
        conversation = conversations.find(connection, address)
        if not (conversation or letters):
            raise UnknownCustomerError
        head = {**vars(address), "conversation": vars(conversation) if conversation else None}
        out.write(json.dumps(head, ensure_ascii=False).removesuffix("}"))
        _write_list(out, "waiting", ({**x.body, "arrived_at": x.arrived_at} for x in letters))
        theirs = schema.conversations.c.id == (conversation.id if conversation else None)
        for table, linked in belongings.of(schema.conversations, theirs):
            _write_list(out, table.name, map(rows.encoded, rows.read(connection, table, linked)))
        out.write("}\n")


def _write_list(out: TextIO, name: str, items: Iterable[rows.Row]) -> None:
    out.write(f",\n{json.dumps(name)}: [")
    for count, item in enumerate(items):
        out.write(f"{',' if count else ''}\n  {json.dumps(item, ensure_ascii=False)}")
    out.write("]")
