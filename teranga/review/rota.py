"""Who is on the team, and whose turn it is."""

from sqlalchemy import Connection

from teranga.domain.hours import OpeningHours
from teranga.domain.limits import checked_id
from teranga.domain.profile import Profile
from teranga.store import accounts, tickets


def spelled(connection: Connection, typed: str, field: str = "agent") -> str:
    """An agent's name as her account has it or, with no account, as her tickets do."""
    key = checked_id(typed, field).casefold()
    known = [*(account.name for account in accounts.listed(connection)), *tickets.held(connection)]
    return next((name for name in known if name.casefold() == key), typed)


def free(connection: Connection, profile: Profile, now: float) -> list[str]:
    """Those who can be given a ticket now, the next one first. Nobody, unless the shop asks."""
    if profile.assign != "in_turn":
        return []
    held = tickets.held(connection)
    return [
        one.name
        for one in accounts.in_turn(connection)
        if held[one.name] < profile.cap
        and OpeningHours.typed(one.hours or "0h-24h").next_open(now, profile.timezone) == now
    ]
