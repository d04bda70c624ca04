"""Puts a conversation before a person, inside the caller's transaction."""

from sqlalchemy import Connection

from teranga.domain.messages import Message
from teranga.domain.profile import Profile, Triage
from teranga.domain.tickets import Reason, Ticket, rank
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
    triage, muted = profile.reasons.get(reason, Triage()), reason == "flood"
    if ticket is None:
        ticket = tickets.create(
            connection,
            conversation_id,
            remind_at=now,
            reason=reason,
            announced=announced,
            muted=muted,
            cause_seq=cause_seq,
            created_at=now,
            **vars(triage),
            **profile.timing(since or now, reason, triage.priority),
        )
        events.add(connection, "ticket.opened", ticket, now)
        if reason == "urgent":
            alerts.call_everyone(connection, ticket, now)
        elif reason != "stepped_in" and profile.assign != "in_turn":
            alerts.call_staff(connection, "ticket", ticket, now)
        return ticket
    ranked = min(ticket.rank, rank(ticket.deadline, reason, ticket.priority))
    is_graver = ranked < ticket.rank
    if reason == "urgent":
        alerts.call_everyone(connection, ticket, now)
    elif reason == "payment":  # money must be seen to, even by an agent who has the ticket
        alerts.call_staff(connection, "payment", ticket, now)
    else:
        alerts.call_again(connection, ticket, now, graver=is_graver)
    ticket = tickets.change(
        connection,
        ticket,
        reason=reason if is_graver else ticket.reason,
        cause_seq=cause_seq if cause_seq and is_graver else ticket.cause_seq,
        rank=ranked,
        announced=ticket.announced or announced,
        muted=ticket.muted or muted,
        unread=True,
    )
    is_sorted = is_graver and reason in profile.reasons
    return sort(connection, ticket, triage, profile, now) if is_sorted else ticket


def sort(
    connection: Connection, ticket: Ticket, triage: Triage, profile: Profile, now: float
) -> Ticket:
    """Give it the team and the priority that `triage` names. A priority brings its deadlines."""
    changed = triage.model_dump(exclude_unset=True)
    if changed.get("priority", ticket.priority) != ticket.priority:
        changed |= profile.timing(ticket.created_at, ticket.reason, triage.priority)
    return tickets.change(connection, ticket, remind_at=now, **changed)


def hand_over_undelivered(
    connection: Connection, reply: Message, profile: Profile, now: float
) -> None:
    ticket = hand_over(connection, reply.conversation_id, "undelivered", profile, now)
    alerts.tell(connection, reply.agent, "undelivered", ticket, now, message_seq=reply.seq)
