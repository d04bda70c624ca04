"""Writes the files that a new shop starts from."""

import shutil
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from zoneinfo import available_timezones

import tomlkit

from teranga.domain.limits import BadInputError
from teranga.knowledge.profile_file import EXAMPLE_SHOP

_PROFILE = """\
name = {name}
language = "{language}"
country = "{country}"
timezone = "{timezone}"
# The delay that a customer is promised when a person takes over.
reply_within_hours = 24
"""
_ENV = """\
# Teranga's settings. Run `teranga up` from this folder, and `teranga doctor` to check them.
TERANGA_SHOP_DIR=.
TERANGA_DATA_DIR=data
PORT={port}
{public_url}

# A hosted model, and a cap in US dollars a day. With no key, the local one answers.
# OPENAI_API_KEY=
# TERANGA_DAILY_MODEL_BUDGET=0.50

# WhatsApp Cloud API: all four, or none.
# TERANGA_WHATSAPP__APP_SECRET=
# TERANGA_WHATSAPP__VERIFY_TOKEN=
# TERANGA_WHATSAPP__ACCESS_TOKEN=
# TERANGA_WHATSAPP__PHONE_NUMBER_ID=

# Telegram, which needs no public address.
# TERANGA_TELEGRAM__BOT_TOKEN=
"""
_GITIGNORE = """\
# Secrets and customers' data stay out of git.
.env
data/
orders.csv
orders.xlsx
.before-restore-*/
"""


@dataclass(frozen=True)
class NewShop:
    name: str
    language: str
    country: str
    timezone: str
    port: int
    public_url: str | None
    example: bool

    def write(self, folder: Path) -> dict[str, bool]:
        """Each file's name, and whether it was written: one that exists is left as it is."""
        url = f"TERANGA_PUBLIC_URL={self.public_url or ''}"
        texts = {
            "shop.toml": _PROFILE.format(
                **vars(self) | {"name": tomlkit.string(self.name).as_string()}
            ),
            ".env": _ENV.format(port=self.port, public_url=url if self.public_url else f"# {url}"),
            ".gitignore": _GITIGNORE,
        }
        folder.mkdir(parents=True, exist_ok=True)
        written = {name: _is_free(folder / name) for name in (*texts, "knowledge")}
        for name, text in texts.items():
            if written[name]:
                (folder / name).write_text(text, "utf-8")
        # Invented orders have no place beside a shop's own knowledge.
        if written["knowledge"] and self.example:
            shutil.copytree(EXAMPLE_SHOP / "knowledge", folder / "knowledge")
            written["orders.csv"] = _is_free(folder / "orders.csv")
            if written["orders.csv"]:
                shutil.copyfile(EXAMPLE_SHOP / "orders.csv", folder / "orders.csv")
        elif written["knowledge"]:
            (folder / "knowledge").mkdir()
        return written


def checked_name(typed: str) -> str:
    if not (typed.strip() and typed.isprintable()):
        raise BadInputError("the shop's name must be one line of text")
    return typed.strip()


def checked_language(typed: str) -> str:
    if (code := typed.strip().lower()) not in {"fr", "en"}:
        raise BadInputError("the language must be fr or en")
    return code


def checked_country(typed: str) -> str:
    if (code := typed.strip().upper()) not in _zones():
        raise BadInputError("the country must be a two-letter code, such as SN or CI")
    return code


def checked_timezone(typed: str) -> str:
    names = {name.lower(): name for name in available_timezones()}
    if (name := names.get(typed.strip().lower())) is None:
        raise BadInputError("the time zone must be a name such as Africa/Dakar")
    return name


def timezone_of(country: str) -> str:
    return _zones()[country]


def _zones() -> dict[str, str]:
    """Each country's first time zone."""
    lines = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in reversed(lines) if not line.startswith("#")]
    return {row[0]: row[2] for row in rows}


def _is_free(path: Path) -> bool:
    return not (path.exists() or path.is_symlink())
