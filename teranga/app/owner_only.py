"""Closes to other users what an earlier tool, or a careless copy, left open."""

import stat
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_OURS = ("api_token", "secret_key", "redis", "cache", "restored_shop", "published_shop")


def close_data_folder(folder: Path) -> None:
    # A sticky folder, such as /tmp, is everybody's: there only Teranga's own files are closed.
    if not folder.stat().st_mode & stat.S_ISVTX:
        _close(folder)
    for name in _OURS:
        _close(folder / name)


def close_database(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        _close(Path(f"{path}{suffix}"))


def _close(path: Path) -> None:
    with suppress(OSError):  # absent, or another user's
        if (mode := path.stat().st_mode) & _OTHERS:
            path.chmod(stat.S_IMODE(mode) & ~_OTHERS)
