"""Changes to the shop's files that come from staff. What they replace is kept, for an undo."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import tomlkit

from teranga.care.shop_sync import ShopSync
from teranga.domain.profile import Profile
from teranga.knowledge import photos, versions
from teranga.knowledge.causes import Cause
from teranga.knowledge.example import example_files
from teranga.knowledge.own_files import own_files
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.reading import UnreadableError, read_file
from teranga.knowledge.reading.decoding import decode
from teranga.knowledge.reading.findings import Finding
from teranga.knowledge.shop import source_of
from teranga.knowledge.vetting import UploadError, count_entries, name_for
from teranga.knowledge.watched import write_whole
from teranga.store import kept_files
from teranga.store.database import Database

_PHOTO_STARTS = {b"\xff\xd8\xff": ".jpg", b"\x89PNG": ".png"}


@dataclass(frozen=True)
class Upload:
    name: str
    count: int
    # Set when it is not in use yet, but kept until staff confirm it.
    pending_id: int | None = None


@dataclass(frozen=True)
class Replacement:
    """What a pending upload would do."""

    id: int
    name: str
    # The file that it seems a new version of, if any.
    replaces: str | None
    count: int
    count_before: int
    differences: list[versions.Difference]

    @property
    def loses_most(self) -> bool:
        return self.count * 2 < self.count_before


@dataclass(frozen=True)
class Uploads:
    database: Database
    folder: Path
    profile: Callable[[], Profile]
    # On PostgreSQL, where `folder` is only a copy.
    shared: ShopSync | None = None
    # Where `folder` is a link to the example, this makes it one to a new folder of the shop's own.
    adopt: Callable[[], None] | None = None

    @property
    def is_own(self) -> bool:
        return self.folder != EXAMPLE_SHOP

    @property
    def is_the_example(self) -> bool:
        return self.folder.resolve() == EXAMPLE_SHOP.resolve()

    def files(self) -> dict[str, Path]:
        if self.shared:
            self.shared.mirror()
        return dict(sorted(own_files(self.folder).items()))

    def kept(self) -> list[kept_files.KeptFile]:
        with self.database.read() as connection:
            return kept_files.listed(connection)

    def save(
        self,
        filename: str,
        data: bytes,
        *,
        as_orders: bool,
        public_phones: bool = False,
        ask: bool = False,
    ) -> Upload:
        """Read the file whole, then save it.

        One that loses most entries, or seems another's new version, waits for `put_back`. With
        `ask`, any does.
        """
        name = name_for(filename, self.files(), as_orders=as_orders)
        count = count_entries(name, data, self.profile(), public_phones=public_phones)
        earlier = self._earlier_version(name, data)
        is_doubtful = earlier and (earlier != name or count * 2 < self._count(earlier))
        if self.is_own and (ask or is_doubtful):
            with self.database.write() as connection:
                kept_files.remove(connection, name=name, state="pending")
                kept = kept_files.add(connection, name, "pending", data, self.database.now())
            return Upload(name, count, kept)
        self._write(name, data)
        return Upload(name, count)

    def replacement(self, kept_id: int) -> Replacement:
        name, data = self._kept(kept_id)
        earlier = self._earlier_version(name, data)
        old = self._findings(earlier, self.files()[earlier].read_bytes()) if earlier else []
        new = self._findings(name, data, roles_of=earlier)
        counts = count_entries(name, data, self.profile()), self._count(earlier) if earlier else 0
        return Replacement(kept_id, name, earlier, *counts, versions.differences(old, new))

    def save_photo(self, product: str, data: bytes) -> None:
        suffix = next((s for start, s in _PHOTO_STARTS.items() if data.startswith(start)), None)
        if suffix is None or len(data) > photos.MAX_PHOTO_BYTES:
            raise UploadError("not_a_photo")
        key = photos.key_of(product)
        self._write(name := f"{photos.FOLDER}{key}{suffix}", data, keep=False)
        for other, path in self.files().items():
            if (
                other.startswith(photos.FOLDER)
                and other != name
                and photos.key_of(path.stem) == key
            ):
                self._write(other, None, keep=False)

    def set_roles(self, name: str, roles: Mapping[str, str]) -> None:
        """Say in `shop.toml` what some columns of a file hold. Its comments stay."""
        document = self.settings()
        columns = document.setdefault("columns", tomlkit.table(is_super_table=True))
        columns.setdefault(name.removeprefix("knowledge/"), tomlkit.table()).update(roles)
        self.save_settings(document)

    def settings(self) -> tomlkit.TOMLDocument:
        """`shop.toml`, with its comments. The example's is not hers to build on."""
        path = None if self.is_the_example else self.files().get("shop.toml")
        return tomlkit.parse(decode(path.read_bytes()) if path else "")

    def save_settings(self, document: tomlkit.TOMLDocument) -> None:
        data = tomlkit.dumps(document).encode()
        count_entries("shop.toml", data, self.profile())
        self._write("shop.toml", data)

    def remove(self, name: str) -> None:
        if name != "shop.toml" and name in self.files() and not self.is_the_example:
            self._write(name, None)

    def put_back(self, kept_id: int, instead_of: str | None = None) -> Upload:
        """Put a kept version in use. The one that it replaces is kept in its turn."""
        name, data = self._kept(kept_id)
        earlier = instead_of if instead_of in self.files() and _is_knowledge(instead_of) else None
        name = _renamed(name, earlier)
        count = count_entries(name, data, self.profile())
        # Before the file: a column that she marked as private must never be read as public.
        if earlier and name != earlier and (roles := source_of(earlier, self.profile()).roles):
            self.set_roles(name, roles)
        self._write(name, data)
        if earlier and name != earlier:
            self._write(earlier, None)
        self.discard(kept_id)
        return Upload(name, count)

    def discard(self, kept_id: int) -> None:
        with self.database.write() as connection:
            if kept_files.get(connection, kept_id):
                kept_files.remove(connection, id=kept_id)

    def _kept(self, kept_id: int) -> tuple[str, bytes]:
        with self.database.read() as connection:
            if (kept := kept_files.get(connection, kept_id)) is None:
                raise UploadError("gone")
        return kept

    def _earlier_version(self, name: str, data: bytes) -> str | None:
        """The file of the same name; else one with most of the same entries, or a like name."""
        files = self.files()
        if name in files or not _is_knowledge(name):
            return name if name in files else None
        new, examples = self._findings(name, data), example_files(files).names
        likeness = {
            other: versions.shared_entries(self._findings(other, path.read_bytes()), new)
            + versions.is_named_alike(name, other)
            for other, path in files.items()
            if _is_knowledge(other) and other not in examples
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        return best if best and likeness[best] >= 0.5 else None

    def _findings(self, name: str, data: bytes, roles_of: str | None = None) -> list[Finding]:
        source = source_of(name, self.profile())
        source = replace(source, roles=source_of(roles_of or name, self.profile()).roles)
        with suppress(UnreadableError):
            return read_file(source, data) if _is_knowledge(name) else []
        return []

    def _count(self, name: str) -> int:
        with suppress(OSError, UploadError):
            return count_entries(name, self.files()[name].read_bytes(), self.profile())
        return 0

    def _write(self, name: str, data: bytes | None, *, keep: bool = True) -> None:
        if not self.is_own or (self.is_the_example and not self.adopt):
            raise UploadError("not_own")
        path = self.folder / name
        try:
            if self.adopt and self.is_the_example:
                self.adopt()
            old = path.read_bytes() if path.is_file() else data
            with self.database.write() as connection:
                if keep and old is not None and old != data:
                    state: kept_files.State = "deleted" if data is None else "replaced"
                    kept_files.add(connection, name, state, old, self.database.now())
            if self.shared:
                self.shared.change({name: data})
            elif data is None:
                path.unlink()
            else:
                write_whole(path, data)
        except OSError as error:
            raise UploadError("not_written", Cause("system", {"detail": error.strerror})) from None
        with self.database.write() as connection:
            kept_files.remove(connection, name=name, state="pending")


def _is_knowledge(name: str | None) -> bool:
    return bool(name and name.startswith("knowledge/"))


def _renamed(name: str, earlier: str | None) -> str:
    """A new version takes the old one's name, and keeps its own format."""
    return str(PurePosixPath(earlier).with_suffix(PurePosixPath(name).suffix)) if earlier else name
