"""Some days, as the shop's own clock counts them."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from teranga.domain.limits import BadInputError

MAX_DAYS = 3660


@dataclass(frozen=True)
class Span:
    """From `start`, up to but not including `end`."""

    start: float
    end: float


@dataclass(frozen=True)
class Period:
    days: list[date]
    zone: ZoneInfo

    @classmethod
    def ending(cls, now: float, length: int, zone: ZoneInfo) -> Self:
        today = datetime.fromtimestamp(now, zone).date()
        return cls([today - timedelta(back) for back in reversed(range(length))], zone)

    @classmethod
    def between(cls, first: date | None, last: date | None, now: float, zone: ZoneInfo) -> Self:
        """Both included. With no `last` it ends today, and with no `first` it lasts a week."""
        last = last or datetime.fromtimestamp(now, zone).date()
        length = (last - first).days + 1 if first else 7
        if not (0 < length <= MAX_DAYS and 2000 <= last.year < 3000):
            raise BadInputError(f"a period runs forwards, for {MAX_DAYS} days at most")
        return cls([last - timedelta(back) for back in reversed(range(length))], zone)

    @property
    def span(self) -> Span:
        return Span(self._midnight(self.days[0]), self.span_of(self.days[-1]).end)

    def span_of(self, day: date) -> Span:
        """From midnight to midnight, which is not 24 hours when the clocks change."""
        return Span(self._midnight(day), self._midnight(day + timedelta(1)))

    def _midnight(self, day: date) -> float:
        return datetime.combine(day, time(), self.zone).timestamp()
