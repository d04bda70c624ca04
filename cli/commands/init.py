"""`teranga init`: a shop folder and a `.env` to start from."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

_ENV = """\
# Teranga's settings. Run `teranga up` from this folder.
TERANGA_SHOP_DIR=.
TERANGA_DATA_DIR=data

# A hosted model. With no key, the local one answers.
# OPENAI_API_KEY=

# WhatsApp Cloud API: all four, or none.
# TERANGA_WHATSAPP__APP_SECRET=
# TERANGA_WHATSAPP__VERIFY_TOKEN=
# TERANGA_WHATSAPP__ACCESS_TOKEN=
# TERANGA_WHATSAPP__PHONE_NUMBER_ID=
"""


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write.")] = Path(),
) -> None:
    """Write a shop folder and a .env to start from. Nothing is ever overwritten."""
    from teranga.knowledge.profile_file import EXAMPLE_SHOP

    folder.mkdir(parents=True, exist_ok=True)
    for source in sorted(EXAMPLE_SHOP.iterdir()):
        if not (target := folder / source.name).exists():
            (shutil.copytree if source.is_dir() else shutil.copyfile)(source, target)
    if not (folder / ".env").exists():
        (folder / ".env").write_text(_ENV, "utf-8")
    typer.echo(f"Put your own files in {folder / 'knowledge'}, then run `teranga up` in {folder}.")
