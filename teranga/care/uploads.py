"""Changes to the shop's files that come from staff. What they replace is kept, for an undo."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from teranga.care.shop_sync import ShopSync
from teranga.domain.profile import Profile
from teranga.knowledge.own_files import own_files
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.reading.decoding import decode
from teranga.knowledge.vetting import UploadError, count_entries, name_for
from teranga.knowledge.watched import write_whole
from teranga.store import kept_files
from teranga.store.database import Database


@dataclass(frozen=True)
class Upload:
    name: str
    count: int
    # Set when it is not saved yet: how many entries the file in use has.
    would_replace: int | None = None


@dataclass(frozen=True)
class Uploads:
    database: Database
    folder: Path
    profile: Callable[[], Profile]
    # On PostgreSQL, where `folder` is only a copy.
    shared: ShopSync | None = None

    @property
    def is_own(self) -> bool:
        return self.folder != EXAMPLE_SHOP

    def files(self) -> dict[str, Path]:
        if self.shared:
            self.shared.mirror()
        return dict(sorted(own_files(self.folder).items()))

    def kept(self) -> list[kept_files.KeptFile]:
        with self.database.read() as connection:
            return kept_files.listed(connection)

    def save(
        self, filename: str, data: bytes, *, as_orders: bool, public_phones: bool = False
    ) -> Upload:
        """Read the file whole, then save it. One that loses most entries waits for `put_back`."""
        files = self.files()
        name = name_for(filename, files, as_orders=as_orders)
        count = count_entries(name, data, self.profile(), public_phones=public_phones)
        before = 0
        with suppress(KeyError, OSError, UploadError):
            before = count_entries(name, files[name].read_bytes(), self.profile())
        if self.is_own and count * 2 < before:
            with self.database.write() as connection:
                kept_files.remove(connection, name=name, state="pending")
                kept_files.add(connection, name, "pending", data, self.database.now())
            return Upload(name, count, before)
        self._write(name, data)
        return Upload(name, count)

    def set_roles(self, name: str, roles: Mapping[str, str]) -> None:
        """Say in `shop.toml` what some columns of a file hold. Its comments stay."""
        path = self.files().get("shop.toml")
        document = tomlkit.parse(decode(path.read_bytes()) if path else "")
        columns = document.setdefault("columns", tomlkit.table(is_super_table=True))
        columns.setdefault(name.removeprefix("knowledge/"), tomlkit.table()).update(roles)
        data = tomlkit.dumps(document).encode()
        count_entries("shop.toml", data, self.profile())
        self._write("shop.toml", data)

    def remove(self, name: str) -> None:
        if name != "shop.toml" and name in self.files():
            self._write(name, None)

    def put_back(self, kept_id: int) -> Upload:
        """Put a kept version in use. The one that it replaces is kept in its turn."""
        with self.database.read() as connection:
            if (kept := kept_files.get(connection, kept_id)) is None:
                raise UploadError("gone")
        name, data = kept
        count = count_entries(name, data, self.profile())
        self._write(name, data)
        self.discard(kept_id)
        return Upload(name, count)

    def discard(self, kept_id: int) -> None:
        with self.database.write() as connection:
            if kept_files.get(connection, kept_id):
                kept_files.remove(connection, id=kept_id)

    def _write(self, name: str, data: bytes | None) -> None:
        if not self.is_own:
            raise UploadError("not_own")
        path = self.folder / name
        try:
            old = path.read_bytes() if path.is_file() else data
            with self.database.write() as connection:
                if old is not None and old != data:
                    state: kept_files.State = "deleted" if data is None else "replaced"
                    kept_files.add(connection, name, state, old, self.database.now())
            if self.shared:
                self.shared.change({name: data})
            elif data is None:
                path.unlink()
            else:
                write_whole(path, data)
        except OSError as error:
            raise UploadError("not_written", error.strerror or "") from None
        with self.database.write() as connection:
            kept_files.remove(connection, name=name, state="pending")
