"""What an agent does to a ticket from her phone. Its number is never guessed."""

import re
from dataclasses import replace

from teranga.domain.media import MediaError
from teranga.domain.messages import Inbound, log_name
from teranga.domain.text import one_line
from teranga.domain.tickets import Ticket
from teranga.review import alerts
from teranga.review.reach import window_is_closed
from teranga.review.refusals import (
    ClosedError,
    FileRefusedError,
    NotFoundError,
    OptedOutError,
    TakenError,
    UnseenMessageError,
    WindowClosedError,
)
from teranga.staff.cards import Cards
from teranga.staff.commands import Command
from teranga.staff.request import Request, key_of
from teranga.staff.wording import Card, ticket_button
from teranga.store import conversations, media, staff_messages, tickets, transcript

_TICKET_NUMBER = re.compile(r"# ?([0-9]{1,15})")
_TICKETS_OFFERED = 3
_MESSAGES_CAUGHT_UP = 8
_REFUSALS: dict[type[Exception], str] = {
    NotFoundError: "no_such_ticket",
    ClosedError: "already_closed",
    OptedOutError: "opted_out",
    WindowClosedError: "window_closed",
    FileRefusedError: "file_refused",
    MediaError: "file_not_fetched",
}


def act(request: Request, command: Command) -> list[Card]:
    say, named = request.say, {command.number, request.quoted_ticket} - {None}
    if len(named) != 1 or command.sort in {"a", "f"}:
        return [_which(request, command)]
    ticket_id = named.pop() or 0
    try:
        return _ACTIONS[command.verb](request, request.queue.ticket(ticket_id), command)
    except TakenError as error:
        refusal = say("taken", id=ticket_id, agent=error.agent)
    except tuple(_REFUSALS) as error:
        refusal = say(_REFUSALS[type(error)], id=ticket_id)
    return [Card(f"{refusal} {say('not_sent')}" if command.verb in {"reply", "send"} else refusal)]


def _which(request: Request, command: Command) -> Card:
    say, is_reply = request.say, command.verb == "reply"
    hers = [t for t in request.queue.tickets("claimed") if t.agent == request.agent]
    offered = [*hers, *request.queue.tickets("open", _TICKETS_OFFERED)][:_TICKETS_OFFERED]
    with request.database.read() as connection:
        lines = [Cards(connection, say).ticket(ticket, short=True).text for ticket in offered]
    if not offered:
        return Card(
            f"{say('not_sent')} {say('nothing_waits')}" if is_reply else say("nothing_waits")
        )
    verb, token = ("send", _token(key_of(request.message))) if is_reply else (command.verb, "")
    buttons = [ticket_button(verb, ticket, token) for ticket in offered]
    if not is_reply:
        return Card("\n".join([say("which"), *lines]), buttons)
    asked = say("which_for_text", text=one_line(say.content(request.message), 120))
    text = "\n".join([asked, *lines, say("which_help", id=offered[0].id)])
    return Card(text, buttons, holds=command.text)


def _token(key: str) -> str:
    """Ties a button to the text that it was offered for."""
    return str(int(log_name(key), 16))


def _reply(request: Request, ticket: Ticket, command: Command) -> list[Card]:
    return _names_another(request, ticket, command.text) or _replied(
        request, ticket, command.text, key_of(request.message), request.message
    )


def _names_another(request: Request, ticket: Ticket, text: str) -> list[Card]:
    """Two answers in one message would both reach the first customer."""
    numbers = {int(number) for number in _TICKET_NUMBER.findall(text)} - {ticket.id}
    with request.database.read() as connection:
        for other in (tickets.get(connection, number) for number in sorted(numbers)):
            if other and other.status != "closed":
                say = request.say
                return [Card(f"{say('names_another', other=other.id)} {say('not_sent')}")]
    return []


def _send_held(request: Request, ticket: Ticket, command: Command) -> list[Card]:
    with request.database.read() as connection:
        waiting = staff_messages.held(connection, request.agent)
    held = next((row for row in waiting if command.text in {"", _token(row.key or "")}), None)
    if held is None or held.text is None:
        return [Card(request.say("nothing_held", id=ticket.id))]
    if refusal := _names_another(request, ticket, held.text):
        return refusal
    details = {"media": held.options[0]["id"]} if held.options else {}
    hers = replace(request.message, channel=held.channel or "", details=details)
    cards = _replied(request, ticket, held.text, held.key or "", hers)
    # A button names its text. The bare command, repeated, must not send what she left behind.
    left = [] if command.text else [row for row in waiting if row.id < held.id]
    with request.database.write() as connection:
        staff_messages.change(connection, [row.id for row in (held, *left)], text=None)
    say = request.say
    kinds = [say(f"kind_{option['title']}") for option in held.options]
    told = [say("held_sent", id=ticket.id, text=one_line(" ".join([*kinds, held.text]), 120))]
    told += [say("left_behind", text=one_line(row.text or "", 120)) for row in left[:3]]
    return [Card("\n".join(told), ticket=ticket), *cards]


def _replied(request: Request, ticket: Ticket, text: str, key: str, hers: Inbound) -> list[Card]:
    """Only the first reply is acknowledged: she hears of any that fails."""
    say = request.say
    file = request.fetch(hers) if "media" in hers.details else None
    request.queue.reply(ticket.id, request.agent, text, log_name(key), file)
    with request.database.read() as connection:
        conversation = conversations.get(connection, ticket.conversation_id)
    if window_is_closed(conversation, request.adapters, request.database.now(), typed=True):
        return [Card(say("awaits_customer", id=ticket.id), ticket=ticket)]
    return [] if ticket.agent == request.agent else _take(request, ticket, Command("reply"))


def _take(request: Request, ticket: Ticket, command: Command) -> list[Card]:
    say = request.say
    ticket = request.queue.claim(ticket.id, request.agent)
    _catch_up(request, ticket, with_files=True)
    key = "yours_and_sent" if command.verb == "reply" else "yours"
    buttons = say.buttons(f"#{ticket.id}", "close", "release")
    return [Card(say(key, id=ticket.id, who=say.who(ticket)), buttons, ticket)]


def _show(request: Request, ticket: Ticket, _command: Command) -> list[Card]:
    if ticket.status == "closed":
        raise ClosedError
    with request.database.read() as connection:
        return [Cards(connection, request.say).ticket(ticket)]


def _release(request: Request, ticket: Ticket, _command: Command) -> list[Card]:
    request.queue.release(ticket.id, request.agent)
    return [Card(request.say("released", id=ticket.id), ticket=ticket)]


def _close(request: Request, ticket: Ticket, _command: Command) -> list[Card]:
    """Never over a message that her phone had not been sent when she wrote."""
    say = request.say
    try:
        request.queue.close(ticket.id, request.agent, _seen(request, ticket))
    except UnseenMessageError:
        _catch_up(request, ticket, with_files=False)
        return [Card(say("unseen", id=ticket.id), say.buttons(f"#{ticket.id}", "close"), ticket)]
    return [Card(say("closed", id=ticket.id), ticket=ticket)]


def _seen(request: Request, ticket: Ticket) -> str | None:
    """The id of the last message that she was shown, if the customer has one that nobody read."""
    if ticket.status == "closed" or not ticket.unread:
        return None
    with request.database.read() as connection:
        conversation_id = ticket.conversation_id
        last = transcript.nth_last(connection, conversation_id, "customer")
        seq = staff_messages.last_shown(
            connection, request.agent, conversation_id, request.arrived_at
        )
    if last and last.seq > seq and ticket.agent in {None, request.agent}:
        raise UnseenMessageError
    return last.id if last else None


def _catch_up(request: Request, ticket: Ticket, *, with_files: bool) -> None:
    """Relay what no alert has shown her. An alert only names a file."""
    with request.database.write() as connection:
        now, agent = request.database.now(), request.agent
        said = Cards(connection, request.say).unsettled(ticket.conversation_id)
        shown = staff_messages.last_shown(connection, agent, ticket.conversation_id, now)
        files = media.of(connection, [message.seq for message in said]) if with_files else {}
        for message in [m for m in said if m.seq > shown or m.seq in files][-_MESSAGES_CAUGHT_UP:]:
            relay = staff_messages.latest(connection, agent, kind="relay", message_seq=message.seq)
            if not (relay and (relay.due_at or message.seq <= shown)):
                alerts.tell(connection, agent, "relay", ticket, now, message_seq=message.seq)


_ACTIONS = {
    "reply": _reply,
    "send": _send_held,
    "take": _take,
    "show": _show,
    "release": _release,
    "close": _close,
}
