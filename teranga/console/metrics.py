"""`/metrics`, for Prometheus. Any web process gives the figures of the whole service."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from redis import Redis

from teranga.domain.budget import Budget
from teranga.domain.profile import Profile
from teranga.store import counters, vitals
from teranga.store.database import Database
from teranga.store.outages import OUTAGES


@dataclass(frozen=True)
class Metrics(Collector):
    redis: Redis
    database: Database
    profile: Callable[[], Profile]
    budget: Budget
    channels: list[str]

    def collect(self) -> Iterator[Metric]:
        """When one store is down, the other's figures are still given."""
        up = GaugeMetricFamily("teranga_store_up", "Whether the store answers.", labels=["store"])
        for store, read in (("redis", self._from_redis), ("database", self._from_database)):
            found = []
            with suppress(*OUTAGES):
                found = list(read())
            up.add_metric([store], bool(found))
            yield from found
        yield up

    def _from_redis(self) -> Iterator[Metric]:
        queue, totals = vitals.of_queue(self.redis), counters.totals(self.redis)
        yield _gauge("workers", "Live worker processes.", queue.workers)
        yield _gauge("worker_slots", "Their slots.", queue.slots)
        yield _gauge("backlog_messages", "Accepted and not yet handled.", queue.backlog)
        yield _gauge("backlog_oldest_seconds", "The age of the oldest.", queue.oldest_seconds)
        yield _counter("turns", "Turns.", ["route", "outcome"], totals.turns)
        # A series that began at 1 would show no increase, so a first failure would raise no alert.
        sends: Counter[tuple[str, ...]] = Counter(
            {(channel, status): 0 for channel in self.channels for status in ("failed", "unknown")}
        )
        sends.update(totals.sends)
        yield _counter("sends", "Tries at sending a reply.", ["channel", "status"], sends)
        bounds = map(floatToGoString, counters.TURN_BUCKETS)
        yield HistogramMetricFamily(
            "teranga_turn_seconds",
            "From taking a conversation's messages to the commit.",
            buckets=list(zip(bounds, accumulate(totals.durations), strict=True)),
            sum_value=totals.turn_seconds,
        )

    def _from_database(self) -> Iterator[Metric]:
        with self.database.read() as connection:
            shop = vitals.of_shop(
                connection, self.database.now(), self.profile().timezone, self.budget
            )
        yield _gauge("tickets_open", "Tickets that nobody has claimed.", shop.open_tickets)
        yield _gauge("tickets_claimed", "Tickets that an agent has.", shop.claimed_tickets)
        yield _gauge("tickets_overdue", "Past their deadline, with no reply.", shop.overdue_tickets)
        yield _gauge("approvals_pending", "Waiting for a decision.", shop.pending_approvals)
        yield _gauge("replies_unsent", "Queued, sending or in doubt.", shop.unsent_replies)
        yield _gauge("accounts_refused", "Channels that refuse us.", len(shop.refused_accounts))
        yield _gauge("bot_paused", "Whether staff have paused the bot.", shop.paused)
        yield _gauge("model_dollars_today", "The hosted model's cost today.", shop.dollars_today)
        yield _gauge("model_over_budget", "Whether today's cap is reached.", shop.over_budget)
        for name in ("calls", "errors"):
            yield CounterMetricFamily(
                f"teranga_model_{name}", f"The hosted model's {name}.", shop.model[name]
            )
        tokens: Counter[tuple[str, ...]] = Counter(
            {(kind,): shop.model[f"{kind}_tokens"] for kind in ("input", "output")}
        )
        yield _counter("model_tokens", "The hosted model's tokens.", ["kind"], tokens)


def metrics_routes(metrics: Metrics) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/metrics")
    def scrape() -> Response:
        return Response(generate_latest(metrics), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return router


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"teranga_{name}", meaning, value)


def _counter(
    name: str, meaning: str, labels: list[str], values: Counter[tuple[str, ...]]
) -> Metric:
    family = CounterMetricFamily(f"teranga_{name}", meaning, labels=labels)
    for labelled, value in sorted(values.items()):
        family.add_metric(labelled, value)
    return family
