"""Loads the named patterns of a lexicon file."""

import re
import tomllib
from importlib.resources import files


def patterns(name: str, form: str) -> dict[str, re.Pattern[str]]:
    """Each entry lists alternatives. `form` wraps them, at its `{}`."""
    text = files(__package__).joinpath(f"lexicon/{name}.toml").read_text("utf-8")
    return {key: re.compile(form.format("|".join(x))) for key, x in tomllib.loads(text).items()}
