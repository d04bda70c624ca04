"""Checks the settings."""

import os
import stat
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from config.settings import PREFIX, known_names, slips
from teranga.app.parts import Parts
from teranga.cli.doctor.findings import Finding, fault, ok, warning


def names() -> Iterator[Finding]:
    """Report every unknown name. A start refuses only those that are a slip away from one."""
    known, meant = known_names(), dict(slips())
    bare = {name.removeprefix(PREFIX): name for name in known}
    for name in sorted(os.environ):
        if name in meant or (name.upper().startswith(PREFIX) and name.upper() not in known):
            near = get_close_matches(name.upper().removeprefix(PREFIX), bare, 1, 0.7)
            remedy = f"Did you mean {bare[near[0]]}?" if near else "Remove it."
            yield fault(f"{name} is not a setting, and has no effect", remedy)


def values(parts: Parts) -> Iterator[Finding]:
    yield ok("their values are valid")
    file = Path(".env")
    if file.is_file() and file.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
        yield warning("other users can read .env", "Run `chmod 600 .env`.")
    settings = parts.settings
    if settings.postgres_url and not (settings.secret_key and settings.api_token):
        yield warning(
            "this host makes its own secrets",
            "For several hosts, set the same TERANGA_SECRET_KEY and TERANGA_API_TOKEN on each.",
        )
