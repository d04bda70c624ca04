"""Watches the disks that this host writes to."""

import threading

from teranga.app.parts import Parts
from teranga.domain.disk import LowDisk, low_disk, spool_folder

_EVERY_SECONDS = 60


def low_disk_of(parts: Parts) -> LowDisk | None:
    stored = [] if parts.settings.postgres_url else [parts.sqlite_path.parent]
    return low_disk(*stored, spool_folder())


def watch_disks(parts: Parts, stopped: threading.Event) -> None:
    """Warn each minute, so that a disk that fills up explains the 503s that follow."""
    while not stopped.is_set():
        if low := low_disk_of(parts):
            low.warn()
        stopped.wait(_EVERY_SECONDS)
