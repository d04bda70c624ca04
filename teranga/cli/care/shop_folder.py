"""Which of the shop's files a backup takes, and where a restore puts them."""

import filecmp
import shutil
import tempfile
from pathlib import Path

from teranga.app.errors import CommandError
from teranga.app.parts import Parts
from teranga.knowledge.own_files import own_files
from teranga.knowledge.profile_file import EXAMPLE_SHOP


def served_files(parts: Parts) -> dict[str, Path] | None:
    """None while the install serves the packaged example."""
    if parts.settings.postgres_url and parts.shop_sync.is_published():
        parts.shop_sync.mirror()
        return own_files(parts.shop_sync.copy)
    return (
        own_files(parts.shop_dir) if parts.has_shop() and not _is_example(parts.shop_dir) else None
    )


def displaced_by(staged: Path, parts: Parts) -> list[str]:
    """The served files that the backup lacks, or has otherwise."""
    if parts.settings.shop_dir and _is_example(parts.settings.shop_dir):
        raise CommandError("TERANGA_SHOP_DIR is the packaged example: name a folder of your own")
    served = served_files(parts) or {}
    return sorted(name for name, path in served.items() if not _same(path, staged / name))


def put_in_place(staged: Path, parts: Parts) -> str:
    """Return where the files now are."""
    if parts.settings.postgres_url:
        parts.shop_sync.replace_all(staged)
        if not parts.settings.shop_dir:
            return "PostgreSQL"
    folder = parts.settings.shop_dir or parts.restored_shop
    folder.mkdir(exist_ok=True)
    old = {name: path for name, path in own_files(folder).items() if not _same(path, staged / name)}
    if old:
        aside = Path(tempfile.mkdtemp(prefix=".before-restore-", dir=folder))
        for name, path in old.items():
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, aside / name)
    for name, source in own_files(staged).items():
        if not (target := folder / name).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            # Hidden until it is whole, since a worker may be reading the folder.
            Path(shutil.copyfile(source, target.with_name(".restoring"))).replace(target)
    return str(folder.resolve())


def _is_example(folder: Path) -> bool:
    return folder.resolve() == EXAMPLE_SHOP.resolve()


def _same(one: Path, other: Path) -> bool:
    return other.is_file() and filecmp.cmp(one, other, shallow=False)
