"""`teranga restore`."""

from dataclasses import dataclass
from pathlib import Path

from cli.care import shop_folder
from cli.care.session import SECRETS, caring, confirm, report
from cli.parts import Parts
from teranga.care import archive
from teranga.care.errors import CareError
from teranga.care.exclusion import standstill
from teranga.care.restore import Withheld, is_empty, restore
from teranga.care.staging import staging
from teranga.knowledge.own_files import is_shared
from teranga.knowledge.watched import write_whole


@dataclass(frozen=True)
class Restored:
    withheld: Withheld
    # Where the shop's files went, if the backup has any.
    shop: str | None
    # Running processes keep the secrets, and the shop's folder, that they started with.
    restart_needed: bool


def restore_backup(parts: Parts, backup: archive.Reader, *, yes: bool = False) -> Restored:
    with caring(parts) as scratch:
        shop, secrets = _unpack_files(backup, scratch)
        overwrite = _ask(parts, shop, yes=yes)
        served = parts.shop_dir
        report("Checking the backup…")
        with staging(backup, scratch, report) as staged, standstill(parts.redis, report):
            report("Restoring…")
            withheld = restore(staged, parts.database, parts.mailboxes, report, overwrite=overwrite)
            place = shop_folder.put_in_place(shop, parts) if shop else None
            new_secret = _put_secrets(secrets, parts.data_dir)
        moved = place == str(parts.restored_shop) != str(served)
        return Restored(withheld, place, new_secret or moved)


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


def _ask(parts: Parts, shop: Path | None, *, yes: bool) -> bool:
    """Return whether the database may be overwritten."""
    with parts.database.read() as connection:
        has_data = not is_empty(connection)
    at_stake = ["its conversations, tickets and accounts"] if has_data else []
    if shop and (displaced := shop_folder.displaced_by(shop, parts)):
        at_stake.append(f"{len(displaced)} of the shop's files, such as {displaced[0]}")
    if at_stake:
        confirm(f"This install is not empty. Replace {', and '.join(at_stake)}?", yes=yes)
    return yes or has_data


def _put_secrets(secrets: dict[str, bytes], folder: Path) -> bool:
    """Return whether another was in use."""
    replaced = False
    for name, secret in secrets.items():
        path = folder / name
        replaced |= path.exists() and path.read_bytes() != secret
        write_whole(path, secret)
    return replaced
