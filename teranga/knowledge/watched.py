"""A file that is read again when it changes, and whose last good version outlives a bad edit."""

import hashlib
import logging
import os
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from teranga.knowledge.causes import Cause
from teranga.knowledge.reading.decoding import UnreadableError

MAX_FILE_BYTES = 10 * 1024 * 1024
SETTLE_SECONDS = 2
# A table that stops in the middle of a line may be half-written, and still read well: 70 for 7000.
UNFINISHED_SETTLE_SECONDS = 6

log = logging.getLogger(__name__)
T = TypeVar("T")
Stamp = tuple[int, int, int]


class Watched(Generic[T]):
    """`value` is None while the file is absent or has never been readable.

    With `settles`, an edit is read only once the file has stopped changing.
    """

    def __init__(
        self,
        path: Path,
        parse: Callable[[bytes], T],
        keep_in: Path | None,
        *,
        settles: bool = False,
    ) -> None:
        self.path = path
        self.value: T | None = None
        self.problem: Cause | None = None
        self._parse, self._settles = parse, settles
        self._stamp: Stamp | None = None
        name = hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:24]
        self._kept = keep_in / name if keep_in else None

    @property
    def saved_at(self) -> float:
        return self._stamp[0] / 1e9 if self._stamp else 0

    def refresh(self) -> None:
        stamp = stamp_of(self.path)
        if stamp == self._stamp or (self._settles and not has_settled(self.path)):
            return
        if stamp is None:
            self.value = self.problem = None
        else:
            self._read(size=stamp[2])
        self._stamp = stamp

    def _read(self, size: int) -> None:
        try:
            if size > MAX_FILE_BYTES:
                raise UnreadableError("too_large")
            data = self.path.read_bytes()
            self.value, self.problem = self._parse(data), None
        except Exception as error:  # noqa: BLE001 - no file may stop the others from being read
            self.problem = _cause(error)
            log.warning(
                "unreadable file", extra={"file": self.path.name, "cause": str(self.problem)}
            )
            if self.value is None and self._kept:
                with suppress(Exception):
                    self.value = self._parse(self._kept.read_bytes())
        else:
            # The copy serves a worker that starts after a bad edit. A full disk only loses that.
            with suppress(OSError):
                if self._kept:
                    write_whole(self._kept, data)


def _cause(error: Exception) -> Cause:
    if isinstance(error, UnreadableError):
        return error.cause
    return Cause("system", {"detail": getattr(error, "strerror", None) or type(error).__name__})


def stamp_of(path: Path) -> Stamp | None:
    with suppress(OSError):
        stat = path.stat()
        return stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size
    return None


def has_settled(path: Path) -> bool:
    """Whether the file, or the folder that it has left, has not changed for a moment."""
    with suppress(OSError):
        # A clock that is far off must not hold a file back for ever.
        age = abs(time.time() - (path if path.exists() else path.parent).stat().st_ctime)
        if age < SETTLE_SECONDS:
            return False
        if age < UNFINISHED_SETTLE_SECONDS and path.suffix.lower() in {
            ".csv",
            ".tsv",
            ".txt",
            ".md",
        }:
            with path.open("rb") as file:
                file.seek(-1, os.SEEK_END)
                return file.read() in b"\r\n\0"
    return True


def wait_to_settle(paths: Collection[Path]) -> None:
    """Wait for a process's first reading, but not for a file that keeps changing."""
    deadline = time.monotonic() + UNFINISHED_SETTLE_SECONDS
    while time.monotonic() < deadline and not all(map(has_settled, paths)):
        time.sleep(0.1)


def write_whole(path: Path, data: bytes) -> None:
    """Write so that another process sees the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    draft.write_bytes(data)
    draft.replace(path)
