"""Loads the locales: the sentences of Teranga's own, in each language."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, Literal

Language = Literal["fr", "en"]


@cache
def locale(language: str, package: str = __package__) -> dict[str, str]:
    """Read a package's `locales/fr.toml`, or all of `locales/fr/`. By default, the customers'.

    A key in a table is named `table.key`.
    """
    folder = files(package) / "locales"
    found = (folder / language).iterdir() if (folder / language).is_dir() else None
    texts = (file.read_text("utf-8") for file in found or [folder / f"{language}.toml"])
    return dict(pair for text in texts for pair in _flat(tomllib.loads(text)))


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
