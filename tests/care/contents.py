"""What an install holds, in a form that can be compared across databases."""

from sqlalchemy import text

from teranga.care import rows
from teranga.care.archive import reading
from teranga.care.backup import carried_tables
from teranga.cli.care.restore import restore_backup
from teranga.store.threads import open_checkpointer


def tables(parts):
    with parts.database.read() as connection:
        found = {table.name: list(rows.read(connection, table)) for table in carried_tables()}
    for conversation in found["conversations"]:
        del conversation["version"]  # a restore moves it on
    return found


def threads(parts):
    return {
        (saved.config["configurable"]["thread_id"], saved.checkpoint["id"]): (
            saved.checkpoint["channel_values"],
            saved.metadata,
            sorted(saved.pending_writes, key=lambda write: write[:2]),
        )
        for saved in open_checkpointer(parts.database).list(None)
    }


def mail(parts):
    return {address: parts.mailboxes.letters(address) for address in parts.mailboxes.addresses()}


def waiting(parts):
    """The mail, whether or not a restore has flagged it."""
    return {
        address: [(letter.arrived_at, letter.body | {"restored": None}) for letter in letters]
        for address, letters in mail(parts).items()
    }


def everything(parts):
    return tables(parts), threads(parts), waiting(parts)


def sql(parts, statement):
    with parts.database.write() as connection:
        result = connection.execute(text(statement))
        return [tuple(row) for row in result] if result.returns_rows else None


def restore(parts, file, **options):
    with reading(file) as backup:
        return restore_backup(parts, backup, **options)
