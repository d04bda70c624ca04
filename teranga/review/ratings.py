"""Asks a customer how it went, and keeps her answer, inside the caller's transaction."""

from collections.abc import Mapping

from sqlalchemy import Connection

from teranga.adapters.base import Adapter
from teranga.domain.messages import Option
from teranga.domain.profile import Profile
from teranga.domain.tickets import Ticket
from teranga.review import alerts
from teranga.review.reach import window_is_closed
from teranga.store import accounts, conversations, outbox, tickets

# In the details of the message that asks.
QUESTION = "asks_rating"
BAD = 2
_OPTIONS = [Option(id=f"rating:{mark}", title=f"{mark}/5") for mark in range(1, 6)]


def ask(
    connection: Connection,
    ticket: Ticket,
    profile: Profile,
    adapters: Mapping[str, Adapter],
    now: float,
) -> None:
    """Only where it can leave at once: it is not worth a template."""
    conversation = conversations.get(connection, ticket.conversation_id)
    if not (conversation.opted_out_at or window_is_closed(conversation, adapters, now)):
        text = profile.say("ask_rating", conversation.language)
        details = {QUESTION: True, "options": _OPTIONS}
        outbox.add(connection, conversation, now, author="bot", text=text, details=details)


def keep(connection: Connection, ticket: Ticket, mark: int, now: float) -> None:
    tickets.change(connection, ticket, rating=mark)
    for account in accounts.listed(connection) if mark <= BAD and mark != ticket.rating else ():
        if account.is_owner:
            alerts.tell(connection, account.name, "rated", ticket, now)
