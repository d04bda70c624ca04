"""What staff read, from every catalogue in `locales/`, and how times are written."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

LANGUAGES = ("fr", "en")


@cache
def catalogue(language: str) -> dict[str, str]:
    """A key in a table is named `table.key`."""
    files = sorted((Path(__file__).parent / "locales" / language).glob("*.toml"))
    return dict(pair for file in files for pair in _flat(tomllib.loads(file.read_text("utf-8"))))


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@dataclass(frozen=True)
class Wording:
    language: str
    timezone: ZoneInfo
    now: float

    def say(self, key: str, /, **values: object) -> str:
        """A key with no sentence, such as a plugin's channel, is shown by its last part."""
        sentence = catalogue(self.language).get(key)
        return key.partition(".")[2] or key if sentence is None else sentence.format(**values)

    def moment(self, seconds: float) -> str:
        then, today = (datetime.fromtimestamp(at, self.timezone) for at in (seconds, self.now))
        day = "" if then.date() == today.date() else "%d/%m "
        return then.strftime(("%d/%m/%Y " if then.year != today.year else day) + "%H:%M")

    def since(self, seconds: float) -> str:
        return self._length(self.now - seconds)

    def until(self, seconds: float) -> str:
        return self._length(seconds - self.now)

    def _length(self, seconds: float) -> str:
        minutes = int(max(seconds, 0) // 60)
        if minutes < 120:
            return f"{minutes or '< 1'} min"
        hours = minutes // 60
        return f"{hours} h" if hours < 48 else self.say("inbox.days", count=hours // 24)
