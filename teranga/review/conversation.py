"""Reads a whole conversation, for the API and the command line."""

from teranga.domain.messages import Address
from teranga.domain.views import BasketView, ConversationView, MessageView, TicketView
from teranga.review.refusals import NotFoundError
from teranga.store import baskets, conversations, tickets, transcript
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes


def view_conversation(
    database: Database, mailboxes: Mailboxes, address: Address, limit: int = 200
) -> ConversationView:
    # The mailbox is read first, so that 0 pending means that the transcript holds everything.
    pending = mailboxes.pending(address)
    with database.read() as connection:
        conversation = conversations.find(connection, address)
        if conversation is None and not pending:
            raise NotFoundError("there is no such conversation")
        ticket = tickets.unfinished(connection, conversation.id) if conversation else None
        messages = transcript.latest(connection, conversation.id, limit) if conversation else []
        basket = baskets.of(connection, conversation.id) if conversation else None
    return ConversationView(
        channel=address.channel,
        customer=address.customer,
        owner="human" if ticket and ticket.status == "claimed" else "bot",
        pending=pending,
        ticket=TicketView.of(ticket) if ticket else None,
        basket=BasketView.of(basket) if basket else None,
        messages=[MessageView.of(message) for message in messages],
    )
