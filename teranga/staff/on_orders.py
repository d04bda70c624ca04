"""Orders, moved on from an agent's phone: `C-12 payée`, `C-12 en route`, `commandes`."""

import re
from typing import cast

from teranga.domain.orders import PAYMENT_MOVES, OrderStatus, Payment
from teranga.domain.text import fold
from teranga.review.refusals import ConflictError, NotFoundError
from teranga.staff.cards import Cards, order_buttons
from teranga.staff.request import Request
from teranga.staff.wording import Card
from teranga.store import orders

_LISTED = 20
# Each may be followed by an "e". A button's id holds the step's own name.
_STEPS: dict[OrderStatus | Payment, str] = {
    "unpaid": "unpaid|(pas|non) (encore )?(paye|recu|regle)|impaye|not paid",
    "paid": "paid|paye|regle|encaisse",
    "refunded": "refunded|rembourse",
    "accepted": "accept(ed)?|accepter?|valider?|confirmer?|ok",
    "on_the_way": "on.the.way|en route|en livraison|parti|expedie|envoye|pret|ready|sent",
    "delivered": "delivered|livre|remis|retire|recupere",
    "cancelled": "cancel(led)?|annuler?|refuser?",
}
_STEP = re.compile("|".join(rf"\b(?P<{step}>{words})e?\b" for step, words in _STEPS.items()))
# Of an order whose payment is claimed, these may be said of the order or of the payment.
_OF_EITHER = re.compile(r"\b(valide|confirme|refuse)[re]?\b|\bok\b")
_REFERENCE = re.compile(r"\b(?:c|cmd|commande|order) ?-? ?([0-9]{1,15})\b")
_SEEN_TOTAL = re.compile(r"=([0-9]{1,15})$")
_FILLER = re.compile(r"\b(commande|order|est|et|and|is|a ete|c est|deja|stp|svp|merci|voir)\b|\W")


def obey(request: Request, typed: str) -> list[Card] | None:
    """None unless the whole text is about an order: any other may be a reply to a customer."""
    text, quoted = fold(typed), request.quoted and request.quoted.order_id
    named, seen = _REFERENCE.findall(text), _SEEN_TOTAL.search(text)
    text = _REFERENCE.sub(" ", _SEEN_TOTAL.sub("", text))
    steps = [str(found.lastgroup) for found in _STEP.finditer(text)]
    if len(named) > 1 or not (named or quoted):
        return None
    order_id, say = int(named[0] if named else quoted or 0), request.say
    if _FILLER.sub("", _STEP.sub("", text)) or "?" in text:
        is_a_command = fold(typed).startswith("c-") or quoted
        return [Card(say("order_help", id=order_id))] if is_a_command else None
    payment = next((step for step in steps if step in PAYMENT_MOVES), None)
    status = next((cast("OrderStatus", s) for s in reversed(steps) if s not in PAYMENT_MOVES), None)
    try:
        if _OF_EITHER.search(text) and request.book.order(order_id).payment == "claimed":
            return [Card(say("order_or_payment", id=order_id)), _card(request, order_id)]
        order = request.book.move(
            order_id, request.agent, status, payment, int(seen[1]) if seen else None
        )
    except NotFoundError:
        return [Card(say("no_such_order", id=order_id))]
    except ConflictError:
        return [Card(say("order_unmoved", id=order_id)), _card(request, order_id)]
    if not steps:
        return [_card(request, order_id)]
    state = {"status": say(f"order_{order.status}"), "payment": say(f"payment_{order.payment}")}
    is_owed_back = (order.status, order.payment) == ("cancelled", "paid")
    lines = [say("order_moved", id=order.id, **state), *[say("how_to_refund")] * is_owed_back]
    return [Card("\n".join(lines), order_buttons(say, order), order=order)]


def list_open(request: Request, _command: object) -> list[Card]:
    with request.database.read() as connection:
        waiting, cards = (
            orders.listed(connection, 1000, orders.UNFINISHED),
            Cards(connection, request.say),
        )
        lines = [cards.order(order, short=True).text for order in waiting[::-1][:_LISTED]]
    if not waiting:
        return [Card(request.say("no_order"))]
    lines += ["…"] * (len(waiting) > _LISTED)
    head, foot = (
        request.say("orders", count=len(waiting)),
        request.say("order_help", id=waiting[-1].id),
    )
    return [Card("\n".join([head, *lines, foot]))]


def _card(request: Request, order_id: int) -> Card:
    order = request.book.order(order_id)
    with request.database.read() as connection:
        return Cards(connection, request.say).order(order)
