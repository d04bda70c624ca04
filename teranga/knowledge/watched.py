"""A file that is read again when it changes, and whose last good version outlives a bad edit."""

import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from teranga.knowledge.reading.decoding import UnreadableError

MAX_FILE_BYTES = 10 * 1024 * 1024

log = logging.getLogger(__name__)
T = TypeVar("T")


class Watched(Generic[T]):
    """`value` is None while the file is absent or has never been readable."""

    def __init__(self, path: Path, parse: Callable[[bytes], T], keep_in: Path | None) -> None:
        self.path = path
        self.value: T | None = None
        self.problem: str | None = None
        self._parse = parse
        self._stamp: tuple[int, ...] | None = None
        name = hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:24]
        self._kept = keep_in / name if keep_in else None

    def refresh(self) -> bool:
        """Return whether the file changed."""
        try:
            stat = self.path.stat()
            stamp = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size)
        except OSError:
            stamp = None
        if stamp == self._stamp:
            return False
        if stamp is None:
            self.value = self.problem = None
        else:
            self._read(stat.st_size)
        self._stamp = stamp
        return True

    def _read(self, size: int) -> None:
        try:
            if size > MAX_FILE_BYTES:
                raise UnreadableError("it is larger than 10 MB: split it")
            data = self.path.read_bytes()
            self.value, self.problem = self._parse(data), None
        except (UnreadableError, OSError) as error:
            self.problem = error.strerror if isinstance(error, OSError) else str(error)
            log.warning("unreadable file", extra={"file": self.path.name, "cause": self.problem})
            if self.value is None and self._kept:
                with suppress(UnreadableError, OSError):
                    self.value = self._parse(self._kept.read_bytes())
        else:
            # The copy serves a worker that starts after a bad edit. A full disk only loses that.
            with suppress(OSError):
                if self._kept:
                    write_whole(self._kept, data)


def write_whole(path: Path, data: bytes) -> None:
    """Write so that another process sees the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(data)
    draft.replace(path)
