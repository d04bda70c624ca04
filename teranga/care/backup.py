"""Takes a backup of an install that may be running."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from sqlalchemy import Table

from teranga.care import archive, checkpoints, numbering, rows
from teranga.care.progress import Report, counted
from teranga.store import schema
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes
from teranga.store.migrations import REVISIONS


def carried_tables() -> list[Table]:
    """Return the tables that a backup holds, parents first."""
    # The shop's files travel as files, since SQLite keeps no copy of them. The others are
    # about this install, not about the shop.
    left = {schema.shop_files, schema.kept_files, schema.binding, schema.invitations}
    return [table for table in schema.metadata.sorted_tables if table not in left]


def back_up(
    path: Path,
    database: Database,
    mailboxes: Mailboxes,
    shop_files: Mapping[str, Path] | None,
    secrets: Mapping[str, Path],
    report: Report,
) -> archive.Manifest:
    with archive.writing(path) as writer:
        # A letter leaves its mailbox only after its commit, so in this order none is missed.
        taken_at = database.now()
        waiting = writer.lines(archive.MAILBOXES, _letters(mailboxes))
        counts, last_ids = {}, {}
        with database.read() as connection:
            database.allow_pauses(connection)
            for table in carried_tables():
                found = counted(rows.read(connection, table), table.name, report)
                member = archive.table_member(table.name)
                counts[table.name] = writer.lines(member, map(rows.encoded, found))
                last_ids[table.name] = numbering.last_id(connection, table)
            saved = counted(checkpoints.read(connection), "threads", report)
            threads = writer.lines(archive.THREADS, saved)
        for folder, files in ((archive.SHOP, shop_files or {}), (archive.SECRETS, secrets)):
            for name, source in files.items():
                writer.file(folder + name, source)
        manifest = archive.Manifest(
            revision=REVISIONS[-1],
            taken_at=taken_at,
            rows=counts,
            last_ids=last_ids,
            checkpoints=threads,
            waiting=waiting,
            shop_files=None if shop_files is None else sorted(shop_files),
            secrets=sorted(secrets),
        )
        writer.manifest(manifest)
    return manifest


def _letters(mailboxes: Mailboxes) -> Iterator[rows.Row]:
    for address in mailboxes.addresses():
        for letter in mailboxes.letters(address):
            yield {"mailbox": address.key, "letter": letter.raw.decode()}
