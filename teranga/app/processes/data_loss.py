"""Recognises storage that forgets: a Redis that does not persist, or a platform's wiped disk."""

import logging
import os
from pathlib import Path
from typing import NamedTuple

from redis import Redis, ResponseError

from config.settings import SettingError, Settings
from teranga.app.parts import Parts
from teranga.app.processes.stack import is_embedded

_PLATFORMS = {
    "DYNO": "Heroku",
    "RENDER": "Render",
    "RAILWAY_PROJECT_ID": "Railway",
    "FLY_APP_NAME": "Fly.io",
    "KOYEB_APP_NAME": "Koyeb",
    "K_SERVICE": "Cloud Run",
}


class Loss(NamedTuple):
    says: str
    cure: str


def refuse(settings: Settings, loss: Loss | None) -> None:
    if loss and settings.allow_data_loss:
        logging.getLogger(__name__).warning("%s. %s", *loss)
    elif loss:
        raise SettingError(f"{loss.says}. {loss.cure} For a trial, set TERANGA_ALLOW_DATA_LOSS=1")


def redis_fault(redis: Redis) -> Loss | None:
    """A server that does not tell is taken on trust."""
    try:
        about = redis.info()  # CONFIG would say more, but managed servers forbid it
    except ResponseError:
        return None
    faults = {}
    if about.get("aof_enabled") == 0:
        faults["has no append-only file"] = "`appendonly yes`, `appendfsync always`"
    if (policy := about.get("maxmemory_policy", "noeviction")) != "noeviction":
        faults[f"may evict keys ({policy})"] = "`maxmemory-policy noeviction`"
    says = f"Redis {' and '.join(faults)}, so it can lose accepted messages"
    return Loss(says, f"Set {', '.join(faults.values())}.") if faults else None


def disk_fault(parts: Parts) -> Loss | None:
    """What will be lost here, if anything. A volume is told by its being another device."""
    platform = next((name for sign, name in _PLATFORMS.items() if os.environ.get(sign)), None)
    if platform is None:
        return None
    on_disk = {} if parts.settings.postgres_url else {"SQLite": parts.sqlite_path.parent}
    on_disk |= {"the embedded Redis": parts.data_dir} if is_embedded(parts) else {}
    lost = [name for name, folder in on_disk.items() if platform == "Heroku" or _is_own(folder)]
    says = f"{platform} does not keep this disk: {' and '.join(lost)} will be lost"
    cure = "Set DATABASE_URL to PostgreSQL and REDIS_URL to a lasting Redis, or mount a volume."
    return Loss(says, cure) if lost else None


def _is_own(folder: Path) -> bool:
    return folder.exists() and folder.stat().st_dev == Path("/").stat().st_dev
