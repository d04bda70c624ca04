"""Carries out an agent's message, and says what came of it."""

from collections.abc import Callable

from teranga.domain.limits import BadInputError
from teranga.domain.text import one_line
from teranga.staff import on_decisions, on_orders, on_shop, on_tickets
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
    "help": on_shop.help_,
}


def obey(request: Request) -> list[Card]:
    message, say = request.message, request.say
    if message.kind != "text":
        return [Card(say("text_only"))]
    if message.restored:
        return [Card(say("restored", text=one_line(message.text or "", _QUOTE_LENGTH)))]
    tapped = message.details.get("choice")
    command = read(tapped or message.text or "?")
    is_unaddressed = command.number is None and command.verb in {"reply", "approve", "reject"}
    if is_unaddressed and (cards := on_orders.obey(request, tapped or message.text or "")):
        return cards
    if tapped and command.verb == "reply":  # a button that was not made for staff
        command = Command("help")
    if request.quoted_ticket and command.text and not (tapped or command.number):
        command = Command("reply", text=message.text or "")  # "Horaires : 9h-13h" is an answer
    if command.verb == "show" and command.sort in {"a", "f"}:
        return on_decisions.show(request, command)
    try:
        return _HANDLERS[command.verb](request, command)
    except BadInputError:
        return [Card(say("too_long"))]
