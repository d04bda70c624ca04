"""The Redis server that `teranga up` runs when it is given none."""

import hashlib
import os
import shutil
import sys
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from platformdirs import user_cache_path

from teranga.app.errors import CommandError
from teranga.app.processes import conda_forge

_LONGEST_SOCKET_PATH = 100  # the system's limit is 104 or 108 bytes


def socket_path(data_dir: Path) -> Path:
    """Worked out from the data folder alone, which is how every command finds the server."""
    path = data_dir / "redis.sock"
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        return path
    folder = Path(f"/tmp/teranga-{os.getuid()}")  # noqa: S108 - TMPDIR differs between shells
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise CommandError(f"{folder} belongs to another user: use a shorter TERANGA_DATA_DIR")
    return folder / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}.sock"


def embedded_url(data_dir: Path) -> str:
    return f"unix://{quote(str(socket_path(data_dir)))}"


def server_command(data_dir: Path) -> list[str]:
    folder = data_dir / "redis"
    folder.mkdir(exist_ok=True)
    options = {
        "port": "0",
        "unixsocket": str(socket_path(data_dir)),
        "unixsocketperm": "600",
        "dir": str(folder),
        "save": "",
        "appendonly": "yes",
        # A webhook is acknowledged only once its message is on the disk.
        "appendfsync": "always",
        # Handled messages leave the file when it is rewritten, so that happens early.
        "auto-aof-rewrite-min-size": "512kb",
        "maxmemory-policy": "noeviction",
        "logfile": str(folder / "redis.log"),
        "loglevel": "warning",
    }
    return [
        find_server(),
        *(part for name, value in options.items() for part in (f"--{name}", value)),
    ]


def find_server() -> str:
    if found := shutil.which("redis-server") or shutil.which("valkey-server"):
        return found
    prefix = user_cache_path("teranga", ensure_exists=True) / "redis"
    with FileLock(f"{prefix}.lock"):
        if not (prefix / "installed").exists():
            print("Installing Redis from conda-forge, once…", file=sys.stderr)  # noqa: T201
            if not conda_forge.install("redis-server", prefix):
                raise CommandError(
                    "Redis could not be downloaded: install redis-server, or set REDIS_URL"
                )
            (prefix / "installed").touch()
    return str(prefix / "bin" / "redis-server")
