"""`teranga move`."""

import shutil
from pathlib import Path

from teranga.app.errors import CommandError
from teranga.app.parts import Parts
from teranga.app.processes import data_loss
from teranga.app.retirement import Retirement
from teranga.care import numbering
from teranga.care.backup import carried_tables
from teranga.care.exclusion import standstill, wait_for
from teranga.care.restore import is_empty, replace_data
from teranga.cli.care.session import caring, confirm, report, require_install
from teranga.cli.care.shop_folder import served_files
from teranga.store import binding, threads
from teranga.store.database import Database, SqliteDatabase
from teranga.store.migrations import migrate

_NOT_EMPTY = "the new database is not empty: name an empty one"


def move_install(old: Parts, database_url: str, redis_url: str, *, yes: bool = False) -> int:
    """Return how many letters were waiting.

    Unlike a restore, it holds nothing back: the old install has stopped for good.
    """
    if old.settings.postgres_url:
        raise CommandError("this shop is on PostgreSQL: run this with the old settings")
    require_install(old)
    retirement = Retirement(old.sqlite_path)
    if retirement.is_ended():
        retirement.refuse()
    source = SqliteDatabase(old.sqlite_path)  # `old.database` refuses one whose move has begun
    migrate(source)
    new = _destination(old, source, database_url, redis_url)
    confirm("Stop this install for good, and move the shop?", yes=yes)
    retirement.begin()
    wait_for(retirement.is_unserved, "Teranga to stop", report)
    with caring(old) as scratch, standstill(new.redis, report):
        # The rows go last, in one transaction, so that an interrupted move can be run again.
        _publish_shop(old, new, scratch / "shop")
        binding.bind(new.database, new.redis)
        mail = {address: old.mailboxes.letters(address) for address in old.mailboxes.addresses()}
        for address, letters in mail.items():
            new.mailboxes.put_back(address, letters, in_doubt=False)
        _copy_rows(source, new.database)
        retirement.end()
    return sum(map(len, mail.values()))


def _destination(old: Parts, source: Database, database_url: str, redis_url: str) -> Parts:
    """Check it before anything stops."""
    urls = {"database_url": database_url, "redis_url": redis_url}
    new = Parts(old.settings.model_copy(update=urls))
    if not new.settings.postgres_url:
        raise CommandError("--database-url must begin with postgresql://")
    data_loss.refuse(new.settings, data_loss.redis_fault(new.redis))
    with new.database.read() as connection:
        if not is_empty(connection):
            raise CommandError(_NOT_EMPTY)
    if all(binding.pairing(one, new.redis) == "taken" for one in (source, new.database)):
        raise CommandError("the new Redis serves another shop: name one of this shop's own")
    return new


def _publish_shop(old: Parts, new: Parts, staged: Path) -> None:
    for name, path in (files := served_files(old) or {}).items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, staged / name)
    if files:
        new.shop_sync.replace_all(staged)


def _copy_rows(source: Database, target: Database) -> None:
    for database in (source, target):
        threads.open_checkpointer(database)  # makes the threads' tables
    with source.read() as connection:
        last_ids = {table.name: numbering.last_id(connection, table) for table in carried_tables()}
    with target.write() as connection:
        target.allow_pauses(connection)
        if not is_empty(connection):
            raise CommandError(_NOT_EMPTY)
        replace_data(connection, source, last_ids, report)
