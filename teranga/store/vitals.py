"""How the service stands now: what `/metrics` and `teranga status` both report."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any, Literal

from redis import Redis
from sqlalchemy import ColumnElement, Connection, func, select

from teranga.domain.budget import Budget
from teranga.domain.messages import CHORE_CHANNEL, Address
from teranga.store import heartbeats, switches, usage
from teranga.store.mailbox import DUE, Letter, mail_key
from teranga.store.schema import approvals, messages, model_usage, tickets

LATE_SECONDS = 120


@dataclass(frozen=True)
class QueueVitals:
    workers: int
    slots: int
    backlog: int
    oldest_seconds: float
    # Why the hosted model is down, if it is.
    model_fault: str | None

    def stall(self, quiet_seconds: float) -> Literal["no_worker", "late"] | None:
        """Say why messages are not being answered, if they are not."""
        if not self.workers:
            return "no_worker"
        return "late" if self.oldest_seconds >= LATE_SECONDS + quiet_seconds else None


@dataclass(frozen=True)
class ShopVitals:
    open_tickets: int
    claimed_tickets: int
    overdue_tickets: int
    pending_approvals: int
    unsent_replies: int
    paused: bool
    # The channels whose provider refuses the shop's account.
    refused_accounts: list[str]
    # Calls, errors, input_tokens and output_tokens, since the shop began.
    model: dict[str, int]
    dollars_today: float
    over_budget: bool


def of_queue(redis: Redis) -> QueueVitals:
    """Every conversation with mail is in the set of due ones, so no key has to be scanned for."""
    due: list[Any] = list(redis.zrange(DUE, 0, -1))
    with redis.pipeline(transaction=False) as pipeline:
        for address in (Address.from_key(key.decode()) for key in due):
            if address.channel != CHORE_CHANNEL:
                pipeline.llen(mail_key(address))
                pipeline.lindex(mail_key(address), 0)
        pipeline.time()
        *mailboxes, (seconds, microseconds) = pipeline.execute()
    now, slots = seconds + microseconds / 1e6, heartbeats.alive(redis)
    oldest = min((Letter.parse(raw).arrived_at for raw in mailboxes[1::2] if raw), default=now)
    backlog, waited = sum(mailboxes[::2]), round(now - oldest, 3)
    return QueueVitals(len(slots), sum(slots), backlog, waited, heartbeats.model_fault(redis))


def of_shop(connection: Connection, now: float, timezone: tzinfo, budget: Budget) -> ShopVitals:
    def count(*conditions: ColumnElement[bool]) -> int:
        return connection.scalar(select(func.count()).where(*conditions)) or 0

    unfinished, on = tickets.c.closed_at.is_(None), switches.current(connection)
    sums = (func.sum(column).label(column.name) for column in model_usage.c if column.name != "day")
    model = connection.execute(select(*sums)).one()._asdict()
    day = datetime.fromtimestamp(now, timezone).date()
    today = usage.since(connection, day).get(day, {})
    return ShopVitals(
        open_tickets=count(unfinished, tickets.c.status == "open"),
        claimed_tickets=count(unfinished, tickets.c.status == "claimed"),
        overdue_tickets=count(
            unfinished, tickets.c.first_reply_at.is_(None), tickets.c.deadline <= now
        ),
        pending_approvals=count(approvals.c.status == "pending"),
        unsent_replies=count(messages.c.due_at.is_not(None)),
        paused=switches.PAUSED in on,
        refused_accounts=list(switches.faults(connection, switches.ACCOUNT_FAULT)),
        model={name: int(total or 0) for name, total in model.items()},
        dollars_today=round(budget.dollars(today), 6),
        over_budget=budget.is_spent(today),
    )
