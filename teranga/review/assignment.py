"""Gives waiting tickets to agents in turn."""

from sqlalchemy import Connection

from teranga.domain.profile import Profile
from teranga.domain.tickets import Ticket
from teranga.review import alerts, ownership, rota
from teranga.store import accounts, staff_messages, tickets

_LOOKED_AT = 200


def give_out(connection: Connection, profile: Profile, now: float) -> bool:
    """Return whether any was. It needs the whole write lock, or two callers could pass a cap."""
    free, given = rota.free(connection, profile, now), False
    for ticket in tickets.listed(connection, "open", _LOOKED_AT) if free else ():
        if not (willing := [name for name in free if name != ticket.left_by]):
            continue
        history = tickets.of(connection, ticket.conversation_id)
        last = next((one.agent for one in history if one.agent), None)
        agent = last if last and last in willing else willing[0]
        alerts.tell(connection, agent, "handed", ticket, now)
        ownership.give(connection, ticket, agent, now, unread=ticket.unread)
        accounts.end_turn(connection, agent, now)
        free, given = rota.free(connection, profile, now), True
    return given


def call_if_left(connection: Connection, ticket: Ticket, now: float) -> None:
    """Alert everyone, once, to a new ticket that could be given to nobody."""
    left = tickets.unfinished(connection, ticket.conversation_id)
    if left and left.status == "open" and not left.left_by:
        for agent in accounts.with_a_phone(connection):
            if not staff_messages.latest(connection, agent, ticket_id=left.id):
                alerts.tell(connection, agent, "ticket", left, now)
