"""The report for any two dates, with each agent's work."""

from collections import defaultdict
from datetime import date
from statistics import fmean, median

from pydantic import BaseModel

from teranga.console.overview.report import read_report
from teranga.domain.budget import Budget
from teranga.domain.period import Period
from teranga.domain.profile import Profile
from teranga.store import accounts, figures, tickets
from teranga.store.database import Database


class AgentReport(BaseModel):
    name: str
    away: bool
    # The tickets that she holds now, whatever the dates.
    open: int
    replies: int
    closed: int
    # The median, over the tickets to which she was the first to reply.
    first_reply_seconds: float | None
    # The mean, over the tickets that she closed.
    rating: float | None


class TeamReport(BaseModel):
    first_day: date
    last_day: date
    received: int
    conversations: int
    share_by_bot: float | None
    orders: int
    # In the currency's smallest unit.
    sales: int
    tickets: int
    missed: int
    resolved_late: int
    first_reply_seconds: float | None
    agents: list[AgentReport]


def team_report(
    database: Database, profile: Profile, budget: Budget, first: date | None, last: date | None
) -> TeamReport:
    now = database.now()
    period = Period.between(first, last, now, profile.timezone)
    with database.read() as connection:
        total = read_report(connection, period, now, budget).total
        done = figures.work(connection, period.span) | {"open": [*tickets.held(connection).items()]}
        staff = {one.name.casefold(): one for one in accounts.listed(connection)}
    names = {key: one.name for key, one in staff.items()}
    work: dict[tuple[str, str], list[float]] = defaultdict(list)
    for kind, deeds in done.items():
        for agent, figure in deeds:
            names.setdefault(agent.casefold(), agent)
            work[agent.casefold(), kind].append(figure)
    agents = [
        AgentReport(
            name=name,
            away=key in staff and staff[key].away,
            open=int(sum(work[key, "open"])),
            replies=int(sum(work[key, "replies"])),
            closed=int(sum(work[key, "closed"])),
            first_reply_seconds=median(waits) if (waits := work[key, "waits"]) else None,
            rating=fmean(marks) if (marks := work[key, "ratings"]) else None,
        )
        for key, name in sorted(names.items())
    ]
    return TeamReport(
        first_day=period.days[0],
        last_day=period.days[-1],
        received=total.received,
        conversations=total.conversations,
        share_by_bot=total.share,
        orders=total.orders,
        sales=total.sold,
        tickets=total.opened,
        missed=total.missed,
        resolved_late=total.resolved_late,
        first_reply_seconds=total.wait,
        agents=agents,
    )
