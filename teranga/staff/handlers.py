"""Carries out an agent's message, and says what came of it."""

import re
from collections.abc import Callable

from teranga.domain.limits import BadInputError
from teranga.domain.text import one_line
from teranga.review.refusals import OwnersOnlyError
from teranga.staff import on_catalogue, on_decisions, on_files, on_orders, on_shop, on_tickets
from teranga.staff.commands import Command, Verb, read
from teranga.staff.request import Request
from teranga.staff.wording import Card

_QUOTE_LENGTH = 220
_HANDLERS: dict[Verb, Callable[[Request, Command], list[Card]]] = {
    "reply": on_tickets.act,
    "send": on_tickets.act,
    "show": on_tickets.act,
    "take": on_tickets.act,
    "close": on_tickets.act,
    "release": on_tickets.act,
    "approve": on_decisions.decide,
    "reject": on_decisions.decide,
    "keep": on_decisions.decide,
    "ignore": on_decisions.decide,
    "correct": on_decisions.decide,
    "done": on_decisions.mark_done,
    "faq": on_decisions.next_suggestion,
    "list": on_shop.list_work,
    "orders": on_orders.list_open,
    "pause": on_shop.pause,
    "resume": on_shop.pause,
    "summary": on_shop.today,
    "hours": on_shop.hours,
    "away": on_shop.away,
    "back": on_shop.away,
    "help": on_shop.help_,
}
# Each returns None for a text that is not for it.
_UNADDRESSED = (on_orders.obey, on_catalogue.obey, on_files.decide)


def obey(request: Request) -> list[Card]:
    message, say = request.message, request.say
    if message.kind != "text" and "media" not in message.details:
        return [Card(say("text_only"))]
    if message.restored:
        return [Card(say("restored", text=one_line(message.text or "", _QUOTE_LENGTH)))]
    try:
        return _words(request) if message.kind == "text" else _file(request)
    except OwnersOnlyError:
        return [Card(say("owners_only"))]
    except BadInputError:
        return [Card(say("too_long"))]


def _file(request: Request) -> list[Card]:
    """It is for a customer if its caption or a quote names a ticket, or it is not for the shop."""
    caption = request.message.text or ""
    named = re.fullmatch(r"(?s)\s*# ?([0-9]{1,15})\b[\s:,]*(.*)", caption)
    if not (named or request.quoted_ticket) and (cards := on_files.receive(request)):
        return cards
    command = (
        Command("reply", "#", int(named[1]), named[2]) if named else Command("reply", text=caption)
    )
    return on_tickets.act(request, command)


def _words(request: Request) -> list[Card]:
    message = request.message
    tapped = message.details.get("choice")
    command = read(typed := tapped or message.text or "?")
    is_unaddressed = command.number is None and command.verb in {"reply", "approve", "reject"}
    for handler in _UNADDRESSED if is_unaddressed and not request.quoted_ticket else ():
        if cards := handler(request, typed):
            return cards
    if tapped and command.verb == "reply":  # a button that was not made for staff
        command = Command("help")
    if request.quoted_ticket and command.text and not (tapped or command.number):
        command = Command("reply", text=message.text or "")  # "Horaires : 9h-13h" is an answer
    if command.verb == "show" and command.sort in {"a", "f"}:
        return on_decisions.show(request, command)
    return _HANDLERS[command.verb](request, command)
