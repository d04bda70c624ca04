"""Where the bars of a chart go. Widths are percentages, so text keeps its size on any screen."""

from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import Literal

Unit = Literal["number", "percent", "duration"]

# In pixels, from the top of the drawing.
TOP, BASE = 10, 130
_ROUND_MINUTES = (2, 4, 10, 20, 30, 60, 120, 240, 480, 720, 1440)


@dataclass(frozen=True)
class Bar:
    day: date
    value: float | None
    x: float
    width: float
    height: float
    labelled: bool

    @property
    def y(self) -> float:
        return round(BASE - self.height, 1)

    @property
    def middle(self) -> float:
        return round(self.x + self.width / 2, 2)


@dataclass(frozen=True)
class Chart:
    name: str
    unit: Unit
    bars: list[Bar]
    # The value and the y of each line of the grid.
    grid: list[tuple[float, float]]

    @property
    def empty(self) -> bool:
        return not any(bar.value for bar in self.bars)


def bar_chart(name: str, unit: Unit, values: dict[date, float | None]) -> Chart:
    ceiling = _ceiling(unit, max(value or 0 for value in values.values()))
    slot = 100 / len(values)
    # Four dates fit on a phone. They are counted back from today.
    every = 2 if len(values) <= 7 else 8
    bars = [
        Bar(
            day,
            value,
            x=round((place + 0.15) * slot, 2),
            width=round(0.7 * slot, 2),
            height=max(round(value / ceiling * (BASE - TOP), 1), 2) if value else 0,
            labelled=(len(values) - 1 - place) % every == 0,
        )
        for place, (day, value) in enumerate(values.items())
    ]
    grid = [(ceiling * part, BASE - (BASE - TOP) * part) for part in (0, 0.5, 1)]
    return Chart(name, unit, bars, grid)


def _ceiling(unit: Unit, highest: float) -> float:
    """A round top for the scale, whose half is round too."""
    if unit == "percent":
        return 1
    if unit == "duration":
        days = -(-highest // 86400)
        return next((m * 60 for m in _ROUND_MINUTES if m * 60 >= highest), days * 86400)
    tops = (step * 10**power for power in count() for step in (2, 4, 6, 8, 10))
    return float(next(top for top in tops if top >= highest))
