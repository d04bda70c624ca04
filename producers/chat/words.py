"""The chat's own labels, in each language."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from teranga.domain.wording import Language


@cache
def words(language: Language) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"locales/{language}.toml").read_text("utf-8"))
