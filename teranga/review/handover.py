"""Puts a conversation before a person, inside the caller's transaction."""

from sqlalchemy import Connection

from teranga.domain.profile import Profile
from teranga.domain.tickets import HEAD_START_HOURS, Reason, Ticket
from teranga.store import tickets


def hand_over(
    connection: Connection,
    conversation_id: int,
    reason: Reason,
    profile: Profile,
    now: float,
    *,
    announced: bool = False,
) -> Ticket:
    """Open a ticket, or add to the unfinished one, which takes the graver of the two reasons."""
    ticket = tickets.unfinished(connection, conversation_id)
    head_start = HEAD_START_HOURS.get(reason, 0) * 3600
    muted = reason == "flood"
    if ticket is None:
        deadline = now + profile.reply_within_hours * 3600
        return tickets.create(
            connection,
            conversation_id,
            reason=reason,
            announced=announced,
            muted=muted,
            created_at=now,
            deadline=deadline,
            rank=deadline - head_start,
        )
    rank = min(ticket.rank, ticket.deadline - head_start)
    return tickets.change(
        connection,
        ticket,
        reason=reason if rank < ticket.rank else ticket.reason,
        rank=rank,
        announced=ticket.announced or announced,
        muted=ticket.muted or muted,
        unread=True,
    )
