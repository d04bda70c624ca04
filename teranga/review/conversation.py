"""Reads a whole conversation, for the API and the command line."""

from teranga.domain.limits import BadInputError, checked_id
from teranga.domain.messages import Address
from teranga.domain.views import BasketView, ConversationView, MessageView, TicketView
from teranga.review.refusals import NotFoundError
from teranga.store import baskets, conversations, media, tickets, transcript
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes


def view_conversation(
    database: Database, mailboxes: Mailboxes, address: Address, limit: int = 200, after: str = ""
) -> ConversationView:
    """With the last `limit` messages, or else the first that come `after` the one of that id."""
    # The mailbox is read first, so that 0 pending means that the transcript holds everything.
    pending = mailboxes.pending(address)
    with database.read() as connection:
        conversation = conversations.find(connection, address)
        if conversation is None and not pending:
            raise NotFoundError("there is no such conversation")
        hers = conversation.id if conversation else 0
        if not after:
            messages = transcript.latest(connection, hers, limit)
        elif seen := transcript.by_id(connection, hers, checked_id(after, "after")):
            messages = transcript.following(connection, hers, min(m.seq for m in seen), limit)
        else:
            raise BadInputError("after must be the id of a message of this conversation")
        files = media.of(connection, [one.seq for one in messages if one.kind != "text"])
        ticket, basket = tickets.unfinished(connection, hers), baskets.of(connection, hers)
    return ConversationView(
        channel=address.channel,
        customer=address.customer,
        owner="human" if ticket and ticket.status == "claimed" else "bot",
        pending=pending,
        ticket=TicketView.of(ticket) if ticket else None,
        basket=BasketView.of(basket) if basket else None,
        messages=[MessageView.of(one, address, files.get(one.seq, [])) for one in messages],
    )
