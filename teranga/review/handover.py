"""Puts a conversation before a person, inside the caller's transaction."""

from sqlalchemy import Connection

from teranga.domain.messages import Message
from teranga.domain.profile import Profile
from teranga.domain.tickets import HEAD_START_HOURS, Reason, Ticket
from teranga.review import alerts
from teranga.store import events, tickets


def hand_over(
    connection: Connection,
    conversation_id: int,
    reason: Reason,
    profile: Profile,
    now: float,
    *,
    announced: bool = False,
    since: float | None = None,
    cause_seq: int | None = None,
) -> Ticket:
    """Open a ticket, or add to the unfinished one, which takes the graver of the two reasons.

    `since` is when the customer began to wait, if that was before now.
    """
    ticket = tickets.unfinished(connection, conversation_id)
    head_start = HEAD_START_HOURS.get(reason, 0) * 3600
    muted = reason == "flood"
    if ticket is None:
        deadline = profile.deadline(since or now)
        ticket = tickets.create(
            connection,
            conversation_id,
            remind_at=now,
            reason=reason,
            announced=announced,
            muted=muted,
            cause_seq=cause_seq,
            created_at=now,
            deadline=deadline,
            rank=deadline - head_start,
        )
        events.add(connection, "ticket.opened", ticket, now)
        if reason == "urgent":
            alerts.call_everyone(connection, ticket, now)
        elif reason != "stepped_in":
            alerts.call_staff(connection, "ticket", ticket, now)
        return ticket
    rank = min(ticket.rank, ticket.deadline - head_start)
    is_graver = rank < ticket.rank
    if reason == "urgent":
        alerts.call_everyone(connection, ticket, now)
    elif reason == "payment":  # money must be seen to, even by an agent who has the ticket
        alerts.call_staff(connection, "payment", ticket, now)
    else:
        alerts.call_again(connection, ticket, now, graver=is_graver)
    return tickets.change(
        connection,
        ticket,
        reason=reason if is_graver else ticket.reason,
        cause_seq=cause_seq if cause_seq and is_graver else ticket.cause_seq,
        rank=rank,
        announced=ticket.announced or announced,
        muted=ticket.muted or muted,
        unread=True,
    )


def hand_over_undelivered(
    connection: Connection, reply: Message, profile: Profile, now: float
) -> None:
    ticket = hand_over(connection, reply.conversation_id, "undelivered", profile, now)
    alerts.tell(connection, reply.agent, "undelivered", ticket, now, message_seq=reply.seq)
