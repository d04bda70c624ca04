"""Data care: `backup`, `restore`, `export` and `forget`."""

import json as json_text
import os
import shlex
import sys
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teranga.cli.terminal import Json, show

if TYPE_CHECKING:
    from teranga.care.archive import Manifest

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
Channel = Annotated[str, typer.Argument(help="whatsapp, twilio, telegram, api, web…")]
Customer = Annotated[str, typer.Argument(help="The provider's id for them, such as 221770000001.")]


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write. An older backup is replaced.")],
    encrypt: Annotated[
        bool, typer.Option("--encrypt", help="With a passphrase, asked for or read from stdin.")
    ] = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Save the whole install in one file, whether or not it is running.

    It holds conversations, tickets, approvals, accounts, media, waiting messages, the shop's
    files and the generated secrets, but not .env.
    """
    from teranga.app.parts import Parts
    from teranga.cli.care.backup import take_backup

    manifest = take_backup(Parts(), file, yes=yes, encrypt=encrypt)
    if json:
        about = {"file": str(file), "bytes": file.stat().st_size}
        typer.echo(json_text.dumps(about | manifest.model_dump()))
    else:
        show(f"{file} holds {_contents(manifest)}.")


def restore(
    file: Annotated[Path, typer.Argument(help="A file written by `teranga backup`.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Overwrite without asking.")] = False,
    json: Json = False,
) -> None:
    """Load a backup into this install, on SQLite or PostgreSQL, whether or not it is running.

    It asks before it replaces any data, and backs that up first. The install's erasures, opt-outs,
    accounts and secrets are kept. What may have been handled since the backup goes to staff.
    """
    from teranga.app.parts import Parts
    from teranga.care.archive import reading
    from teranga.care.sealing import is_sealed, opened
    from teranga.cli.care.restore import restore_backup
    from teranga.cli.care.session import explained_care, read_passphrase

    source = opened(file, read_passphrase(twice=False)) if is_sealed(file) else nullcontext(file)
    with explained_care(), source as plain, reading(plain) as backup:
        if folder := os.environ.get("TERANGA_SHOP_DIR", "").strip():
            Path(folder).mkdir(parents=True, exist_ok=True)  # the settings refuse a missing one
        restored = restore_backup(Parts(), backup, yes=yes)
    if json:
        typer.echo(json_text.dumps(backup.manifest.model_dump() | asdict(restored)))
        return
    show(f"Restored {_contents(backup.manifest)}.")
    if restored.safety_copy:
        show(f"To undo this: teranga restore {shlex.quote(restored.safety_copy)}")
    if count := restored.still_forgotten:
        show(f"Forgotten customers, who were left out: {count}.")
    if names := restored.accounts_added:
        show(f"Accounts that only the backup had, and that can now log in: {', '.join(names)}.")
    if names := restored.secrets_kept:
        show(f"This install keeps its own {' and '.join(names)}, not the backup's.")
    if count := restored.messages_in_doubt:
        show(f"Waiting messages that may have been handled since, and go to staff: {count}.")
    if restored.shop:
        show(f"The shop's files are in {restored.shop}.")
    if count := restored.withheld.replies_in_doubt:
        show(f"Replies that may have left since, and go to staff unsent: {count}.")
    if ids := restored.withheld.approvals_to_decide_again:
        listed = ", ".join(map(str, ids))
        show(f"Approvals to decide again, after checking that they were not carried out: {listed}.")
    if count := restored.withheld.events_dropped:
        show(f"Outgoing webhooks that were due, and are not sent: {count}.")
    if restored.restart_needed:
        show("If Teranga is running, restart it to use the backup's secrets and shop.", "yellow")


def move(
    database_url: Annotated[
        str, typer.Option(envvar="NEW_DATABASE_URL", help="An empty PostgreSQL database.")
    ],
    redis_url: Annotated[
        str, typer.Option(envvar="NEW_REDIS_URL", help="The Redis to go with it.")
    ],
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Move a SQLite install, running or not, to PostgreSQL and an outside Redis.

    It stops the old install for good. What was waiting leaves from the new one.
    """
    from teranga.app.parts import Parts
    from teranga.cli.care.move import move_install
    from teranga.cli.care.session import explained_care

    with explained_care():
        waiting = move_install(Parts(), database_url, redis_url, yes=yes)
    if json:
        typer.echo(json_text.dumps({"waiting": waiting}))
    else:
        show(
            f"The shop has moved, with {waiting} waiting in its queue."
            " Set DATABASE_URL and REDIS_URL to the new addresses, and start Teranga."
        )


def export(channel: Channel, customer: Customer, json: Json = True) -> None:  # noqa: ARG001
    """Print everything that is held on one customer, as JSON. Their files are in base64."""
    from teranga.app.parts import Parts
    from teranga.care.export import export as write_export
    from teranga.cli.care.session import caring, require_install
    from teranga.domain.messages import Address

    address, parts = Address.checked(channel, customer), Parts()
    require_install(parts)
    with caring(parts):
        write_export(address, parts.database, parts.mailboxes, sys.stdout)


def forget(channel: Channel, customer: Customer, yes: Yes = False, json: Json = False) -> None:
    """Erase one customer for good, whether or not Teranga is running.

    Their messages, files, tickets, notes and approvals go, unfinished ones too, with what the bot
    learnt from them unedited. Earlier backups still hold them, but a restore here leaves them out.
    """
    from teranga.app.parts import Parts
    from teranga.cli.care.forget import forget_customer
    from teranga.cli.care.session import confirm
    from teranga.domain.messages import Address

    address = Address.checked(channel, customer)
    confirm(f"Erase all that is held on {customer} ({channel})? It cannot be undone.", yes=yes)
    forgotten = forget_customer(Parts(), address)
    if json:
        typer.echo(json_text.dumps(asdict(forgotten)))
        return
    counts = ", ".join(f"{name} {count}" for name, count in forgotten.erased.items() if count)
    if forgotten.erased:
        show(f"Erased: {counts or 'their name and number'}.")
    show(f"Their words may remain in: {'; '.join(forgotten.beyond_reach)}.")


def _contents(manifest: "Manifest") -> str:
    names = ("conversations", "messages", "tickets", "approvals", "media", "agents")
    counts = {name: manifest.rows.get(name, 0) for name in names}
    counts |= {"waiting": manifest.waiting, "shop files": len(manifest.shop_files or [])}
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
