"""Recognises the hosting platforms that wipe a service's disk at each deployment."""

import os
from pathlib import Path

from cli.parts import Parts
from cli.stack import is_embedded

_PLATFORMS = {
    "DYNO": "Heroku",
    "RENDER": "Render",
    "RAILWAY_PROJECT_ID": "Railway",
    "FLY_APP_NAME": "Fly.io",
    "KOYEB_APP_NAME": "Koyeb",
    "K_SERVICE": "Cloud Run",
}
REMEDY = "set DATABASE_URL to PostgreSQL and REDIS_URL to a Redis that persists, or mount a volume"


def disk_fault(parts: Parts) -> str | None:
    """What will be lost here, if anything. A volume is told by its being another device."""
    platform = next((name for sign, name in _PLATFORMS.items() if os.environ.get(sign)), None)
    if platform is None:
        return None
    on_disk = {} if parts.settings.postgres_url else {"SQLite": parts.sqlite_path.parent}
    on_disk |= {"the embedded Redis": parts.data_dir} if is_embedded(parts) else {}
    lost = [name for name, folder in on_disk.items() if platform == "Heroku" or _is_own(folder)]
    return (
        f"{platform} does not keep this disk: {' and '.join(lost)} will be lost" if lost else None
    )


def _is_own(folder: Path) -> bool:
    return folder.exists() and folder.stat().st_dev == Path("/").stat().st_dev
