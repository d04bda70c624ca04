"""The figures of a period, day by day and in all."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from statistics import median

from sqlalchemy import Connection

from teranga.domain.budget import Budget
from teranga.domain.period import Period
from teranga.store import figures, usage
from teranga.store.figures import Sales, Service, Traffic


@dataclass(frozen=True)
class Measures:
    """A share or a median of nothing is None, which must not be drawn as zero."""

    received: int
    conversations: int
    by_bot: int
    opened: int
    replied: int
    missed: int
    resolved_late: int
    wait: float | None
    orders: int
    sold: int

    @property
    def share(self) -> float | None:
        return self.by_bot / self.conversations if self.conversations else None


@dataclass(frozen=True)
class Cost:
    dollars: float
    calls: int
    errors: int
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Report:
    days: dict[date, Measures]
    total: Measures
    cost: Cost


def read_report(connection: Connection, period: Period, now: float, budget: Budget) -> Report:
    # A query a day: SQLite and PostgreSQL share no way to turn a time into a local date.
    spans = {day: period.span_of(day) for day in period.days}
    traffic = {day: figures.traffic(connection, span) for day, span in spans.items()}
    service = {day: figures.service(connection, span, now) for day, span in spans.items()}
    sales = {day: figures.sales(connection, span) for day, span in spans.items()}
    return Report(
        days={day: _measures([traffic[day]], [service[day]], [sales[day]]) for day in period.days},
        total=_measures([*traffic.values()], [*service.values()], [*sales.values()]),
        cost=_cost(connection, period, budget),
    )


def _measures(traffic: list[Traffic], service: list[Service], sales: list[Sales]) -> Measures:
    waits = [wait for day in service for wait in day.waits]
    return Measures(
        received=sum(day.received for day in traffic),
        conversations=sum(day.conversations for day in traffic),
        by_bot=sum(day.by_bot for day in traffic),
        opened=sum(day.opened for day in service),
        replied=len(waits),
        missed=sum(day.missed for day in service),
        resolved_late=sum(day.resolved_late for day in service),
        wait=median(waits) if waits else None,
        orders=sum(day.orders for day in sales),
        sold=sum(day.amount for day in sales),
    )


def _cost(connection: Connection, period: Period, budget: Budget) -> Cost:
    used: Counter[str] = Counter()
    for counts in usage.since(connection, period.days[0]).values():
        used.update(counts)
    read, written = used["input_tokens"], used["output_tokens"]
    dollars = budget.dollars(used)
    return Cost(dollars, used["calls"], used["errors"], read, written)
