"""Numbers, durations and dates as the reader's language writes them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

NOTHING = "–"


@dataclass(frozen=True)
class Formats:
    t: Callable[..., str]

    def number(self, value: float | None, digits: int = 0) -> str:
        if value is None:
            return NOTHING
        marks = {ord(","): self.t("overview_thousands"), ord("."): self.t("overview_decimal")}
        return f"{value:,.{digits}f}".translate(marks)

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
        month = self.t("overview_months").split()[day.month - 1]
        return f"{day.day}\N{NO-BREAK SPACE}{month}"
