"""The message catalogues: every sentence of Teranga's own that a customer reads."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

Language = Literal["fr", "en"]


@cache
def catalogue(language: Language) -> dict[str, str]:
    return tomllib.loads(files(__package__).joinpath(f"locales/{language}.toml").read_text("utf-8"))
