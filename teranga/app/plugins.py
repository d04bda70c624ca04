"""Loads a shop's own Python by import path."""

import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from config.settings import SettingError


def imported(setting: str, paths: str, shop_dir: Path | None) -> list[Any]:
    names = [name.strip() for name in paths.split(",") if name.strip()]
    if names:
        # Last, so that a shop's own `config` cannot take the place of Teranga's.
        sys.path += [str((shop_dir or Path()).resolve()), str(Path.cwd())]
    found = []
    for name in names:
        try:
            found.append(resolve_name(name))
        except Exception as error:  # noqa: BLE001 - the module's own code may raise anything
            taken = name.replace(":", ".").partition(".")[0] in {"config", "graphs", "worker"}
            cause = (
                "Teranga has a module of that name: rename yours"
                if taken
                else f"{type(error).__name__}: {error}"
            )
            raise SettingError(f"{setting}: {name} cannot be imported ({cause})") from None
    return found
