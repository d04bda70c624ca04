"""Loads a backup into a scratch database and brings that up to date.

So a backup that cannot be used is found out before the install is touched, and an old one goes
through the same migrations as an old install.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import MetaData, exc, insert

from teranga.care import archive, checkpoints, rows
from teranga.care.errors import CareError
from teranga.care.progress import Report, counted
from teranga.store.database import Database, SqliteDatabase
from teranga.store.migrations import migrate
from teranga.store.threads import open_checkpointer


@dataclass(frozen=True)
class Staged:
    backup: archive.Reader
    database: Database


@contextmanager
def staging(backup: archive.Reader, scratch: Path, report: Report) -> Iterator[Staged]:
    with closing(SqliteDatabase(scratch / "staged.db")) as database:
        staged = Staged(backup, database)
        migrate(database, to=backup.manifest.revision)
        open_checkpointer(database)
        try:
            _load(staged, report)
        except (KeyError, ValueError, TypeError, exc.IntegrityError):
            raise CareError(
                "the backup's contents do not hold together: nothing was changed"
            ) from None
        migrate(database)
        yield staged


def _load(staged: Staged, report: Report) -> None:
    backup, then = staged.backup, MetaData()
    with staged.database.write() as connection:
        then.reflect(connection, only=lambda name, _: name in backup.manifest.rows)
        loaded = {}
        for table in then.sorted_tables:
            lines = counted(backup.lines(archive.table_member(table.name)), table.name, report)
            batches = rows.batches(table, (rows.decoded(table, line) for line in lines))
            loaded[table.name] = sum(connection.execute(insert(table), b).rowcount for b in batches)
        checkpoints.write(connection, counted(backup.lines(archive.THREADS), "threads", report))
    waiting = sum(len(letters) for _, letters in backup.mail())
    if (loaded, waiting) != (backup.manifest.rows, backup.manifest.waiting):
        raise ValueError
