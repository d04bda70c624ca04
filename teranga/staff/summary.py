"""The evening summary: when it is owed, and what it says."""

from datetime import date, datetime, time

from sqlalchemy import Connection

from teranga.domain.period import Period
from teranga.domain.profile import Profile
from teranga.domain.quoting import Quoting
from teranga.domain.text import one_line
from teranga.review.grouping import pending_suggestions
from teranga.review.unanswered import most_asked
from teranga.staff.wording import Card, Wording
from teranga.store import accounts, approvals, figures, orders, staff_messages, tickets

_LISTED = 5
_COUNTED = 1000


def evening_begun(profile: Profile, now: float) -> datetime | None:
    """Today's hour for the summary, once it has come in the shop's time zone."""
    if not profile.summary_hour:
        return None
    evening = datetime.combine(profile.day_at(now), time(profile.summary_hour), profile.timezone)
    return evening if evening.timestamp() <= now else None


def queue_summaries(connection: Connection, evening: datetime, now: float) -> None:
    """The day is the row's key, so no restart or second worker sends another."""
    day = evening.date().isoformat()
    for agent, since in accounts.with_a_phone(connection).items():
        if since < evening.timestamp() and not staff_messages.latest(connection, agent, key=day):
            staff_messages.add(connection, agent, "summary", now, key=day)


def summary(connection: Connection, say: Wording, day: date) -> Card | None:
    """None when nobody wrote and nothing waits."""
    span = Period([day], say.profile.timezone).span
    traffic = figures.traffic(connection, span)
    waiting = [
        ticket for s in ("open", "claimed") for ticket in tickets.listed(connection, s, _COUNTED)
    ]
    if not (traffic.conversations or waiting):
        return None
    lines = [say("summary", day=day, customers=traffic.conversations)]
    if traffic.conversations:
        share = round(100 * traffic.by_bot / traffic.conversations)
        lines.append(say("summary_share", share=share, count=traffic.by_bot))
    sold, unpaid = (
        figures.sales(connection, span),
        orders.listed(connection, _COUNTED, orders.UNPAID),
    )
    money = Quoting(say.profile).money
    lines += [say("summary_sales", count=sold.orders, amount=money(sold.amount))] * bool(
        sold.orders
    )
    if unpaid:
        references = [order.reference for order in unpaid[:_LISTED]] + ["…"] * (
            len(unpaid) > _LISTED
        )
        owed = say("summary_unpaid", amount=money(sum(order.total for order in unpaid)))
        lines.append(" ".join([owed, *references]))
    numbers = [f"#{ticket.id}" for ticket in waiting[:_LISTED]] + ["…"] * (len(waiting) > _LISTED)
    lines.append(" ".join([say("summary_open", count=len(waiting)), *numbers]))
    if pending := approvals.listed(connection, "pending", _COUNTED):
        lines.append(say("summary_approvals", count=len(pending)))
    if groups := most_asked(connection, span)[:_LISTED]:
        lines.append(say("summary_unanswered"))
        lines += [f"• {one_line(group[0].text, 100)} (×{len(group)})" for group in groups]
    if suggested := pending_suggestions(connection, "faq"):
        lines.append(say("summary_suggestions", count=len(suggested)))
    return Card("\n".join(lines))
