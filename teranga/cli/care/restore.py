"""`teranga restore`."""

from dataclasses import dataclass
from pathlib import Path

from teranga.app.parts import Parts
from teranga.care import archive, safety_copies
from teranga.care.errors import CareError
from teranga.care.exclusion import standstill
from teranga.care.restore import Outcome, is_empty, restore
from teranga.care.staging import staging
from teranga.cli.care import shop_folder
from teranga.cli.care.backup import write_backup
from teranga.cli.care.session import SECRETS, caring, confirm, report
from teranga.knowledge.own_files import is_shared
from teranga.knowledge.watched import write_whole
from teranga.store import binding


@dataclass(frozen=True)
class Restored(Outcome):
    # The backup of what was replaced, if anything was.
    safety_copy: str | None
    # Where the shop's files went, if the backup has any.
    shop: str | None
    # The install's own secrets that differ from the backup's.
    secrets_kept: list[str]
    # Running processes keep the secrets, and the shop's folder, that they started with.
    restart_needed: bool


def restore_backup(parts: Parts, backup: archive.Reader, *, yes: bool = False) -> Restored:
    with caring(parts) as scratch:
        shop, secrets = _unpack_files(backup, scratch)
        displaced = shop_folder.displaced_by(shop, parts) if shop else []
        overwrite = _ask(displaced, has_data=_has_data(parts), yes=yes)
        served = parts.shop_dir
        report("Checking the backup…")
        with staging(backup, scratch, report) as staged, standstill(parts.redis, report):
            has_data = _has_data(parts)
            copy = _take_safety_copy(parts, backup) if has_data or displaced else None
            # Before the data: if this is interrupted, the next run finds the install not empty.
            new_secret = not has_data and _put_secrets(secrets, parts.data_dir)
            was_anothers = binding.pairing(parts.database, parts.redis) == "taken"
            report("Restoring…")
            outcome = restore(staged, parts.database, parts.mailboxes, report, overwrite=overwrite)
            if was_anothers:
                report("This Redis served another database, and now serves this one.")
            place = shop_folder.put_in_place(shop, parts) if shop else None
        moved = place == str(parts.restored_shop) != str(served)
        return Restored(
            **vars(outcome),
            safety_copy=copy,
            shop=place,
            secrets_kept=[
                n for n, secret in secrets.items() if not _holds(parts.data_dir / n, secret)
            ],
            restart_needed=new_secret or moved,
        )


def _has_data(parts: Parts) -> bool:
    with parts.database.read() as connection:
        return not is_empty(connection)


def _take_safety_copy(parts: Parts, restoring: archive.Reader) -> str:
    path = safety_copies.new_path(parts.data_dir)
    write_backup(parts, path)
    report(f"Saved this install in {path}")  # at once, since the restore may yet fail
    safety_copies.prune(parts.data_dir, sparing=restoring.path)
    return str(path)


def _unpack_files(backup: archive.Reader, scratch: Path) -> tuple[Path | None, dict[str, bytes]]:
    manifest, shop = backup.manifest, scratch / "shop"
    if not all(map(is_shared, manifest.shop_files or [])) or set(manifest.secrets) - set(SECRETS):
        raise CareError("the backup names a file outside the shop's own: nothing was changed")
    shop.mkdir()
    try:
        for name in manifest.shop_files or []:
            backup.extract(archive.SHOP + name, shop / name)
        for name in manifest.secrets:
            backup.extract(archive.SECRETS + name, scratch / name)
    except KeyError:
        raise CareError("the backup lacks one of its files: nothing was changed") from None
    secrets = {name: (scratch / name).read_bytes() for name in manifest.secrets}
    return None if manifest.shop_files is None else shop, secrets


def _ask(displaced: list[str], *, has_data: bool, yes: bool) -> bool:
    """Return whether the database may be overwritten."""
    at_stake = ["its conversations, tickets and lessons"] if has_data else []
    if displaced:
        at_stake.append(f"{len(displaced)} of the shop's files, such as {displaced[0]}")
    if at_stake:
        confirm(f"This install is not empty. Replace {', and '.join(at_stake)}?", yes=yes)
    return yes or has_data


def _put_secrets(secrets: dict[str, bytes], folder: Path) -> bool:
    """Return whether another was in use."""
    replaced = False
    for name, secret in secrets.items():
        path = folder / name
        replaced |= path.exists() and not _holds(path, secret)
        write_whole(path, secret)
    return replaced


def _holds(path: Path, secret: bytes) -> bool:
    return path.exists() and path.read_bytes() == secret
