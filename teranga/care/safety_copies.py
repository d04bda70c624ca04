"""The backups that `restore` takes of what it replaces."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from teranga.care import archive
from teranga.care.errors import CareError
from teranga.domain.messages import Address
from teranga.store import erased_ids
from teranga.store.database import Database

KEPT = 3


def new_path(data_dir: Path) -> Path:
    folder = data_dir / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    for draft in folder.glob(f"{archive.DRAFT}*"):  # a killed restore leaves transcripts there
        draft.unlink()
    return folder / f"before-restore-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.zip"


def prune(data_dir: Path, sparing: Path) -> None:
    """Delete all but the latest."""
    for path in _listed(data_dir)[:-KEPT]:
        if path.resolve() != sparing.resolve():
            path.unlink()


def disown(address: Address, data_dir: Path, database: Database) -> list[Path]:
    """Keep a restore of any copy from bringing a customer back. Return those that hold her.

    A copy may hold a customer whom the install no longer knows, and so could not mark as erased.
    """
    holding = []
    for path in _listed(data_dir):
        held = True  # a copy that cannot be read may
        with suppress(CareError), archive.reading(path) as copy:
            held = _disown(address, copy, database)
        if held:
            holding.append(path)
    return holding


def _disown(address: Address, copy: archive.Reader, database: Database) -> bool:
    everyone = copy.lines(archive.table_member("conversations"))
    hers = [row for row in everyone if Address(row["channel"], row["customer"]) == address]
    waiting = [letter.body["id"] for letter in dict(copy.mail()).get(address, [])]
    with database.write() as connection:
        erased_ids.add(connection, address, waiting)
        for row in hers:
            erased_ids.mark(connection, "conversation", row["id"], row["created_at"])
    return bool(hers or waiting)


def _listed(data_dir: Path) -> list[Path]:
    """Oldest first."""
    return sorted(data_dir.glob("backups/before-restore-*.zip"))
