"""What the owner types in Meta's own apps, where she cannot claim or close."""

from sqlalchemy import Connection

from teranga.domain.messages import Inbound
from teranga.domain.profile import Profile
from teranga.domain.tickets import Ticket
from teranga.review.handover import hand_over
from teranga.review.ownership import close, give, release
from teranga.store import events, outbox, tickets, transcript

_WHATSAPP, _INBOX = APP_AGENTS = "WhatsApp Business", "Meta Business Suite"


def record_echo(
    connection: Connection, conversation_id: int, echo: Inbound, profile: Profile, now: float
) -> None:
    """It counts as her reply: it enters the transcript, and the bot falls silent."""
    app = _WHATSAPP if echo.channel == "whatsapp" else _INBOX
    said = {"id": echo.id, "kind": echo.kind, "text": echo.text, "created_at": now}
    hers = transcript.add(
        connection, conversation_id, author="agent", agent=app, status="sent", **said
    )
    events.add_for_message(connection, "message.created", hers, now)
    ticket = tickets.unfinished(connection, conversation_id) or hand_over(
        connection, conversation_id, "stepped_in", profile, now
    )
    if ticket.status != "claimed":
        give(connection, ticket, app, now)
    replied = {"first_reply_at": ticket.first_reply_at or now, "active_at": now, "remind_at": now}
    first = ticket.first_reply_by or app
    tickets.change(connection, ticket, unread=False, flag=None, first_reply_by=first, **replied)
    outbox.cancel_bot_replies(connection, conversation_id, now, keep_handover=False)


def let_go(connection: Connection, ticket: Ticket, now: float) -> None:
    """She has gone quiet. If nothing is left open the bot takes over; else staff do."""
    if ticket.reason == "stepped_in" and not ticket.unread:
        close(connection, ticket, ticket.agent or _INBOX, now)
    else:
        release(connection, ticket, now)
