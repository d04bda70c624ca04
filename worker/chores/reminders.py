"""Flags a ticket that is late or whose agent has gone quiet, and gives out those that wait."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf

from teranga.domain.messages import CHORE_CHANNEL, Address
from teranga.domain.profile import Delays, Profile
from teranga.domain.tickets import Flag, Ticket
from teranga.review import alerts, ownership
from teranga.review.assignment import call_if_left, give_out
from teranga.review.echoes import APP_AGENTS, let_go
from teranga.store import changes, events, tickets
from teranga.store.database import Database
from teranga.store.lease import Lease
from teranga.store.mailbox import Mailboxes

REMINDERS = Address(CHORE_CHANNEL, "reminders")
# The last quarter of the promised delay.
WARNING_SHARE = 0.25


def standing(ticket: Ticket, profile: Profile, now: float) -> tuple[Flag | None, float | None]:
    """The ticket's flag, and when it may next change."""
    moments: dict[Flag, float] = {}  # gravest first
    if ticket.first_reply_at is None:
        delays = profile.deadlines.get(ticket.priority, Delays())
        hours = min(profile.reply_within_hours, delays.reply_hours or inf)
        warning = hours * 3600 * WARNING_SHARE
        moments = {"overdue": ticket.deadline, "due_soon": ticket.deadline - warning}
    elif ticket.resolve_by and (ticket.active_at or 0) < ticket.resolve_by:
        moments = {"overdue": ticket.resolve_by}
    if ticket.status == "claimed" and ticket.active_at:
        moments["idle"] = ticket.active_at + profile.idle_minutes * 60
    flag = next((flag for flag, moment in moments.items() if moment <= now), None)
    return flag, min((moment for moment in moments.values() if moment > now), default=None)


def _is_left_waiting(ticket: Ticket, profile: Profile, now: float) -> bool:
    """Whether her agent has been quiet for too long, when it was her turn to speak."""
    is_idle = (ticket.active_at or now) + profile.idle_minutes * 60 <= now
    return ticket.status == "claimed" and is_idle and (ticket.unread or not ticket.first_reply_at)


@dataclass(frozen=True)
class Reminders:
    database: Database
    mailboxes: Mailboxes
    profile: Callable[[], Profile]

    def __call__(self, _lease: Lease) -> None:
        flagged = False
        with self.database.write() as connection:
            now, profile = self.database.now(), self.profile()
            for ticket in (due := tickets.to_remind(connection, now, limit=200)):
                flag, remind_at = standing(ticket, profile, now)
                tickets.set_flag(connection, ticket, flag, remind_at)
                if flag == "idle" and ticket.agent in APP_AGENTS:
                    let_go(connection, ticket, now)
                    flagged = True
                elif profile.assign == "in_turn" and _is_left_waiting(ticket, profile, now):
                    ownership.release(connection, ticket, now)
                    flagged = True
                elif flag and flag != ticket.flag:
                    events.add(connection, f"ticket.{flag}", replace(ticket, flag=flag), now)
                    if flag != "idle":
                        alerts.call_staff(connection, flag, ticket, now)
                    flagged = True
            flagged |= give_out(connection, profile, now)
            for ticket in due if profile.assign == "in_turn" else ():
                call_if_left(connection, ticket, now)
        if flagged:
            changes.announce(self.mailboxes.redis, changes.EVERYONE, ticket=True)
