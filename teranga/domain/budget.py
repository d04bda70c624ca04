"""What the hosted model costs, and how much of it the shop allows in a day."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    """In US dollars. The prices are for a million tokens."""

    input_price: float
    output_price: float
    daily: float | None = None

    def dollars(self, used: Mapping[str, int]) -> float:
        read, written = used.get("input_tokens", 0), used.get("output_tokens", 0)
        return (read * self.input_price + written * self.output_price) / 1_000_000

    def is_spent(self, used_today: Mapping[str, int]) -> bool:
        return self.daily is not None and self.dollars(used_today) >= self.daily
