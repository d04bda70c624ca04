"""Opening hours, as an owner writes them: `lundi-vendredi = "9h-13h, 15h-19h30"`."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import RootModel, model_validator

from teranga.domain.limits import FieldError
from teranga.domain.text import fold

_DAYS = ["lun mon", "mar tue", "mer wed", "jeu thu", "ven fri", "sam sat", "dim sun"]
_TIME = r"([01]?\d|2[0-4])(?: ?[h:] ?([0-5]\d)?)?"
_SPAN = re.compile(rf"(?:de )?{_TIME} ?(?:-|–|a|to) ?{_TIME}")
_DAYS_THEN_TIMES = re.compile(r"(?:du )?(\D*?)[ :]*(?:de )?(\d[^;]*|ferme|closed)")
_DAY = re.compile(r"(-|–|_| au? | to )? ?([a-z]{3,})")


class OpeningHours(RootModel[dict[str, str]]):
    """With none given, the shop is always open. A day that is not named is closed."""

    @model_validator(mode="after")
    def _readable(self) -> Self:
        _ = self.spans
        return self

    @classmethod
    def typed(cls, line: str) -> Self:
        """From one line, such as `lun-ven 8h-18h; sam 9h-13h`. With no day, every day."""
        parts = [part.strip() for part in re.split(r"[;\n]", fold(line)) if part.strip()]
        found = [match for part in parts if (match := _DAYS_THEN_TIMES.fullmatch(part))]
        times: dict[str, list[str]] = {}
        days = "lun-dim"
        for match in found:
            times.setdefault(days := match[1] or days, []).append(match[2])
        with suppress(ValueError):
            hours = cls({days: ", ".join(spans) for days, spans in times.items()})
            if len(found) == len(parts) and any(hours.spans.values()):
                return hours
        raise FieldError("hours", 'hours should look like "lun-ven 8h-18h; sam 9h-13h"')

    @property
    def line(self) -> str:
        """As `typed` reads it."""
        parts = (f"{days} {times or 'fermé'}" for days, times in self.root.items())
        return "; ".join(parts)

    @cached_property
    def spans(self) -> dict[int, list[tuple[timedelta, timedelta]]]:
        return {day: _spans(times) for days, times in self.root.items() for day in _days(days)}

    def next_open(self, now: float, zone: ZoneInfo) -> float:
        """`now` itself while the shop is open."""
        today = datetime.fromtimestamp(now, zone).replace(hour=0, minute=0, second=0, microsecond=0)
        for day in (today + timedelta(days=offset) for offset in range(-1, 8)):
            for opens, closes in self.spans.get(day.weekday(), []):
                if now < (day + closes).timestamp():
                    return max(now, (day + opens).timestamp())
        return now

    def after(self, start: float, hours: float, zone: ZoneInfo) -> float:
        """When the shop will have been open for this long."""
        left = hours * 3600
        day = datetime.fromtimestamp(start, zone).replace(hour=0, minute=0, second=0, microsecond=0)
        day -= timedelta(days=1)
        while any(self.spans.values()):
            for opens, closes in self.spans.get(day.weekday(), []):
                start, end = max(start, (day + opens).timestamp()), (day + closes).timestamp()
                if start + left <= end:
                    return start + left
                left, start = left - max(end - start, 0), max(start, end)
            day += timedelta(days=1)
        return start + left


def _days(names: str) -> set[int]:
    """Such as `lun-ven`, `lun, mer et ven` or `lun-sam sauf mer`."""
    named, *excepted = re.split(r" sauf | except ", fold(names), maxsplit=1)
    days: list[int] = []
    for until, name in _DAY.findall(named):
        day = next((number for number, both in enumerate(_DAYS) if name[:3] in both.split()), None)
        if day is not None:
            first = days[-1] if until and days else day
            days += [(first + step) % 7 for step in range((day - first) % 7 + 1)]
        elif until:
            raise ValueError(f"{name} is not a day of the week")
    if not days:
        raise ValueError(f"{named} is not a day of the week")
    return set(days).difference(*map(_days, excepted))


def _spans(times: str) -> list[tuple[timedelta, timedelta]]:
    if fold(times).strip() in {"", "ferme", "closed"}:
        return []
    spans = []
    for text in re.split(r",|;| et | and ", fold(times)):
        if not (found := _SPAN.fullmatch(text.strip())):
            raise ValueError(f'"{times}" should look like "9h-13h, 15h-19h30"')
        numbers = [int(part or 0) for part in found.groups()]
        opens, closes = (timedelta(hours=h, minutes=m) for h, m in (numbers[:2], numbers[2:]))
        spans.append((opens, closes if closes > opens else closes + timedelta(days=1)))
    return sorted(spans)
