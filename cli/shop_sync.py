"""Carries the shop's files between hosts, through the database."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from teranga.domain.messages import CHORE_CHANNEL, Address
from teranga.knowledge.own_files import is_shared, own_files
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.watched import MAX_FILE_BYTES, write_whole
from teranga.store import shop_files
from teranga.store.database import Database
from teranga.store.outages import OUTAGES

EVERY_SECONDS = 2
# Tells a shop with no files from one that was never published.
_MARKER = ".published"

log = logging.getLogger(__name__)


@dataclass
class Publisher:
    database: Database
    folder: Path
    _stamps: dict[str, tuple[int, ...]] | None = None

    def sync(self) -> None:
        """Only on a change here, so that two hosts with a folder each do not take turns."""
        if not self.folder.is_dir():
            return  # an unmounted disk is not an emptied shop
        paths = own_files(self.folder)
        stamps = {name: _stamp(path) for name, path in paths.items()}
        if stamps == self._stamps:
            return
        files = {_MARKER: b""}
        for name, path in paths.items():
            # The shop's reader reports a file that cannot be read or named.
            with suppress(PermissionError, UnicodeError), path.open("rb") as file:
                name.encode()
                # One byte too many is enough for every host to refuse it alike.
                files[name] = file.read(MAX_FILE_BYTES + 1)
        with self.database.write(Address(CHORE_CHANNEL, "shop")) as connection:
            shop_files.replace(connection, files)
        self._stamps = stamps


@dataclass
class Mirror:
    database: Database
    folder: Path
    _digests: dict[str, str] | None = None

    def sync(self) -> None:
        with self.database.read() as connection:
            if shop_files.digests(connection) == self._digests:
                return
        # Read again under the lock, so that no process puts an older version back.
        with FileLock(f"{self.folder}.lock"):
            held = {name: path.read_bytes() for name, path in own_files(self.folder).items()}
            with self.database.read() as connection:
                digests = shop_files.digests(connection)
                wanted = {
                    name: held[name]
                    if name in held and shop_files.digest(held[name]) == digest
                    else shop_files.get(connection, name)
                    for name, digest in digests.items()
                    if is_shared(name)
                }
            if not digests:
                wanted = {name: path.read_bytes() for name, path in own_files(EXAMPLE_SHOP).items()}
            self._write(held, wanted)
        self._digests = digests

    def _write(self, held: dict[str, bytes], wanted: dict[str, bytes]) -> None:
        self.folder.mkdir(exist_ok=True)
        for name in held.keys() - wanted.keys():
            (self.folder / name).unlink()
            with suppress(OSError):  # a file may take the name of an emptied folder
                for parent in Path(name).parents[:-1]:
                    (self.folder / parent).rmdir()
        for name, data in wanted.items():
            if held.get(name) != data:
                write_whole(self.folder / name, data)


def keep_in_step(side: Publisher | Mirror) -> None:
    def attempt() -> None:
        try:
            side.sync()
        except (*OUTAGES, OSError) as error:
            log.warning("the shop's files are not in step", extra={"error": type(error).__name__})
        except Exception:
            log.exception("the shop's files are not in step")

    def repeat() -> None:
        while True:
            time.sleep(EVERY_SECONDS)
            attempt()

    attempt()
    threading.Thread(target=repeat, name="shop files", daemon=True).start()


def _stamp(path: Path) -> tuple[int, ...]:
    stat = path.stat()
    return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size
