"""`teranga backup`."""

from pathlib import Path

from teranga.app.errors import CommandError
from teranga.app.parts import Parts
from teranga.care.archive import Manifest, is_backup
from teranga.care.backup import back_up
from teranga.care.sealing import check_passphrase, is_sealed, seal
from teranga.cli.care.session import (
    SECRETS,
    caring,
    confirm,
    read_passphrase,
    report,
    require_install,
)
from teranga.cli.care.shop_folder import served_files


def take_backup(parts: Parts, file: Path, *, yes: bool = False, encrypt: bool = False) -> Manifest:
    require_install(parts)
    path = file.resolve()
    if not path.parent.is_dir():
        raise CommandError(f"{file.parent} is not a folder")
    if path.exists() and not path.is_file():
        raise CommandError(f"{file} is not a file: name the file to write")
    if not parts.settings.postgres_url and path == parts.sqlite_path.resolve():
        raise CommandError(f"{file} is the database itself: name another file")
    if path.exists() and path.stat().st_size and not (is_backup(path) or is_sealed(path)):
        confirm(f"{file} exists, and is not a backup. Overwrite it?", yes=yes)
    if not encrypt:
        with caring(parts):
            return write_backup(parts, path)
    check_passphrase(passphrase := read_passphrase(twice=True))
    with caring(parts) as scratch:
        manifest = write_backup(parts, scratch / "plain")
        seal(scratch / "plain", path, passphrase)
    return manifest


def write_backup(parts: Parts, path: Path) -> Manifest:
    """Back the install up. Call it while `caring`."""
    secrets = {name: kept for name in SECRETS if (kept := parts.data_dir / name).exists()}
    return back_up(path, parts.database, parts.mailboxes, served_files(parts), secrets, report)
