"""Which disk is nearly full. Files are refused there, so that the room left serves text."""

import logging
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from teranga.domain.media import MediaError

RESERVE_BYTES = 500_000_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LowDisk:
    folder: str
    free_mb: int

    def warn(self) -> None:
        log.warning("the disk is nearly full: customers' files are refused", extra=vars(self))


def spool_folder() -> Path:
    """Where a download waits for its turn's end. `/tmp` is the last choice: it is often memory."""
    if "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK):  # noqa: S108
        return Path("/var/tmp")  # noqa: S108
    return Path(tempfile.gettempdir())


def low_disk(*folders: Path) -> LowDisk | None:
    """The first of these whose disk is under its reserve. A small one keeps back a quarter."""
    for folder in folders:
        try:
            usage = shutil.disk_usage(folder)
        except OSError:
            continue
        if usage.free < min(RESERVE_BYTES, usage.total // 4):
            return LowDisk(str(folder), usage.free // 1_000_000)
    return None


def check_room(folder: Path) -> None:
    """Raise `MediaError` if no more files may be written there."""
    if low := low_disk(folder):
        low.warn()
        raise MediaError("disk full")
