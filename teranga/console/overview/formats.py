"""Numbers, durations and dates as the reader's language writes them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from babel.dates import format_date
from babel.numbers import format_decimal

NOTHING = "–"


@dataclass(frozen=True)
class Formats:
    t: Callable[..., str]
    language: str = "fr"

    def number(self, value: float | None, digits: int = 0) -> str:
        pattern = f"#,##0.{'0' * digits}".rstrip(".")
        return NOTHING if value is None else format_decimal(value, pattern, self.language)

    def percent(self, share: float | None) -> str:
        return NOTHING if share is None else self.t("overview_percent", n=round(share * 100))

    def duration(self, seconds: float | None) -> str:
        if seconds is None:
            return NOTHING
        if round(seconds) < 60:
            return self.t("overview_seconds", n=round(seconds))
        hours, minutes = divmod(round(seconds / 60), 60)
        if not hours:
            return self.t("overview_minutes", n=minutes)
        if not minutes:
            return self.t("overview_hours", n=hours)
        return self.t("overview_hours_minutes", n=hours, minutes=f"{minutes:02}")

    def dollars(self, amount: float) -> str:
        # A quiet week costs less than a cent, and should not look free.
        digits = 4 if 0 < amount < 0.01 else 2
        return self.t("overview_dollars", n=self.number(amount, digits))

    def day(self, day: date) -> str:
        return format_date(day, "d\N{NO-BREAK SPACE}MMM", self.language)
