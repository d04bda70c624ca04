"""Carries the shop's files between hosts, through the database."""

import json
import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from teranga.domain.messages import CHORE_CHANNEL, Address
from teranga.knowledge.own_files import is_shared, own_files
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.watched import (
    MAX_FILE_BYTES,
    Stamp,
    has_settled,
    stamp_of,
    wait_to_settle,
    write_whole,
)
from teranga.store import shop_files
from teranga.store.database import Database
from teranga.store.outages import OUTAGES

EVERY_SECONDS = 1
# Tells a shop with no files from one that was never published. It holds the digests of the
# folder that last published, so that deploying the same folder again undoes no upload.
_MARKER = ".published"
_FILES = Address(CHORE_CHANNEL, "shop")

log = logging.getLogger(__name__)


@dataclass
class ShopSync:
    """The database holds the files. Each host serves a `copy`, and may publish a `folder`."""

    database: Database
    copy: Path
    folder: Path | None = None
    or_example: bool = False
    _stamps: dict[str, Stamp | None] | None = None
    _published: dict[str, str] | None = None
    _mirrored: dict[str, str] | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def sync(self) -> None:
        self.publish()
        self.mirror()

    def is_published(self) -> bool:
        with self.database.read() as connection:
            return bool(shop_files.digests(connection))

    def publish(self) -> None:
        """Send the files that changed in the folder, once they have all settled."""
        if not (self.folder and self.folder.is_dir()):
            return  # an unmounted disk is not an emptied shop
        paths = own_files(self.folder)
        stamps = {name: stamp_of(path) for name, path in paths.items()}
        gone = (self.folder / name for name in self._stamps or {} if name not in paths)
        if stamps == self._stamps or not all(map(has_settled, [*paths.values(), *gone])):
            return
        files = _contents(paths)
        digests = {name: shop_files.digest(data) for name, data in files.items()}
        with self.database.write(_FILES) as connection:
            before = self._published
            if before is None:
                stored = shop_files.digests(connection)
                record = shop_files.get(connection, _MARKER) if _MARKER in stored else b""
                before = json.loads(record) if record else stored
            changes: dict[str, bytes | None] = dict.fromkeys(before.keys() - files.keys())
            changes |= {name: files[name] for name in files if before.get(name) != digests[name]}
            shop_files.change(connection, changes | {_MARKER: json.dumps(digests).encode()})
        self._stamps, self._published = stamps, digests

    def change(self, files: Mapping[str, bytes | None]) -> None:
        """Write these files for every host. None deletes one."""
        with self.database.write(_FILES) as connection:
            marker = {} if _MARKER in shop_files.digests(connection) else {_MARKER: b"{}"}
            shop_files.change(connection, {**files, **marker})
        self.mirror()

    def replace_all(self, folder: Path) -> None:
        self.mirror()
        self.change({**dict.fromkeys(own_files(self.copy)), **_contents(own_files(folder))})

    def mirror(self) -> None:
        """Bring the copy up to date."""
        with self.database.read() as connection:
            if shop_files.digests(connection) == self._mirrored:
                return
        # Read again under the lock, so that no process puts an older version back.
        with self._lock, FileLock(f"{self.copy}.lock"):
            held = {name: path.read_bytes() for name, path in own_files(self.copy).items()}
            with self.database.read() as connection:
                digests = shop_files.digests(connection)
                wanted = {
                    name: held[name]
                    if name in held and shop_files.digest(held[name]) == digest
                    else shop_files.get(connection, name)
                    for name, digest in digests.items()
                    if is_shared(name)
                }
            if not digests and self.or_example:
                wanted = _contents(own_files(EXAMPLE_SHOP))
            self._write(held, wanted)
            self._mirrored = digests

    def _write(self, held: dict[str, bytes], wanted: dict[str, bytes]) -> None:
        self.copy.mkdir(exist_ok=True)
        for name in held.keys() - wanted.keys():
            (self.copy / name).unlink()
            with suppress(OSError):  # a file may take the name of an emptied folder
                for parent in Path(name).parents[:-1]:
                    (self.copy / parent).rmdir()
        for name, data in wanted.items():
            if held.get(name) != data:
                write_whole(self.copy / name, data)


def keep_in_step(shop: ShopSync, may_publish: threading.Event) -> None:
    def attempt() -> None:
        try:
            if may_publish.is_set():
                shop.publish()
            shop.mirror()
        except (*OUTAGES, OSError) as error:
            log.warning("the shop's files are not in step", extra={"error": type(error).__name__})
        except Exception:
            log.exception("the shop's files are not in step")

    def repeat() -> None:
        while True:
            time.sleep(EVERY_SECONDS)
            attempt()

    if shop.folder:
        wait_to_settle(own_files(shop.folder).values())
    attempt()
    threading.Thread(target=repeat, name="shop files", daemon=True).start()


def _contents(paths: Mapping[str, Path]) -> dict[str, bytes]:
    files = {}
    for name, path in paths.items():
        # `teranga knowledge` reports a file that cannot be read or named.
        with suppress(PermissionError, UnicodeError), path.open("rb") as file:
            name.encode()
            # One byte too many is enough for every host to refuse it alike.
            files[name] = file.read(MAX_FILE_BYTES + 1)
    return files
