"""Tells a flood, or another bot answering ours, from a customer."""

from collections.abc import Sequence

from sqlalchemy import Connection

from teranga.store import transcript
from worker.situation import Situation

# Two bots take turns, and the quiet time keeps them under any limit by the minute.
# So the bot's own replies are limited too: this many minutes' worth in an hour.
MINUTES_WORTH_AN_HOUR = 3


def is_flood(
    connection: Connection, situation: Situation, arrivals: Sequence[float], per_minute: int
) -> bool:
    """`arrivals` are the times of the new messages, oldest first."""
    if not per_minute:
        return False
    now = arrivals[-1]
    room = per_minute - sum(arrival > now - 60 for arrival in arrivals)
    if room < 0 or situation.conversation is None:
        return room < 0
    conversation = situation.conversation
    one_too_many = (
        (transcript.nth_last(connection, conversation.id, "customer", room + 1), 60),
        (
            transcript.nth_last(
                connection, conversation.id, "bot", per_minute * MINUTES_WORTH_AN_HOUR
            ),
            3600,
        ),
    )
    return any(
        message and message.seq > conversation.settled_seq and message.created_at > now - seconds
        for message, seconds in one_too_many
    )
