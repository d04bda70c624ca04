"""The backup file: a ZIP of JSON lines and plain files, described by a manifest."""

import json
import lzma
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel, ValidationError

from teranga.care.errors import CareError
from teranga.care.rows import Row
from teranga.domain.messages import Address
from teranga.store.mailbox import Letter
from teranga.store.migrations import REVISIONS

FORMAT = 1
MAILBOXES, THREADS, SHOP, SECRETS = "mailboxes.jsonl", "threads.jsonl", "shop/", "secrets/"
DRAFT = ".teranga-backup-"
_MANIFEST = "teranga-backup.json"
_DAMAGE = (
    BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
    OSError,
)


class Manifest(BaseModel):
    format: int = FORMAT
    revision: str
    taken_at: float
    rows: dict[str, int]
    last_ids: dict[str, int]
    checkpoints: int
    waiting: int
    # None for an install that serves the packaged example.
    shop_files: list[str] | None
    secrets: list[str]


def table_member(name: str) -> str:
    return f"tables/{name}.jsonl"


class Writer:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive

    def lines(self, member: str, rows: Iterable[Row]) -> int:
        count = 0
        with self._archive.open(member, "w", force_zip64=True) as file:
            for row in rows:
                file.write(json.dumps(row, separators=(",", ":")).encode() + b"\n")
                count += 1
        return count

    def file(self, member: str, path: Path) -> None:
        self._archive.write(path, member)

    def manifest(self, manifest: Manifest) -> None:
        self._archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1))


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """`path` appears whole or not at all, and only its owner can read it."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=DRAFT)
    try:
        with os.fdopen(descriptor, "wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as out:
                yield Writer(out)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    with suppress(OSError):  # some network disks cannot sync a folder
        os.fsync(folder)
    os.close(folder)


def is_backup(path: Path) -> bool:
    with suppress(*_DAMAGE), ZipFile(path) as archive:
        return _MANIFEST in archive.namelist()
    return False


class Reader:
    def __init__(self, archive: ZipFile, manifest: Manifest, path: Path) -> None:
        self._archive, self.manifest, self.path = archive, manifest, path

    def lines(self, member: str) -> Iterator[Row]:
        with self._archive.open(member) as file:
            yield from map(json.loads, file)

    def mail(self) -> Iterator[tuple[Address, list[Letter]]]:
        for key, own in groupby(self.lines(MAILBOXES), key=lambda line: line["mailbox"]):
            yield Address.from_key(key), [Letter.parse(line["letter"].encode()) for line in own]

    def extract(self, member: str, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._archive.open(member) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    """Checks the version, and every member's checksum, before anything is handed out."""
    with path.open("rb") as file:
        try:
            archive = ZipFile(file)
            manifest = _manifest(archive.read(_MANIFEST), path)
            if archive.testzip():
                raise BadZipFile
        except (*_DAMAGE, ValidationError, TypeError):
            raise CareError(
                f"{path} is not a Teranga backup, or is damaged or cut short: nothing was changed"
            ) from None
        with archive:
            yield Reader(archive, manifest, path)


def _manifest(data: bytes, path: Path) -> Manifest:
    fields = json.loads(data)
    if fields["format"] > FORMAT or fields["revision"] not in REVISIONS:
        raise CareError(f"{path} is from a newer Teranga: upgrade this one")
    return Manifest.model_validate(fields)
