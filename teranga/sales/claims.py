"""Hears a customer say that she has paid. Her word only ever makes a payment `claimed`."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection

from teranga.domain.likeness import amounts
from teranga.domain.orders import Order
from teranga.domain.text import tokens
from teranga.domain.transfers import Claim
from teranga.knowledge.patterns import patterns
from teranga.review import alerts
from teranga.store import events, orders, transfers

_CUES = patterns("paying", r"\b(?:{})\b")
# As in T_46HS5COOWE or MP240115.1234.A12345. Digits alone count only after a word such as "id".
_TRANSACTION = re.compile(
    r"(?<![\w/.=-])(?:T_[A-Z0-9]{8,24}|[A-Z](?=[A-Z0-9.]*\d)[A-Z0-9.]{8,28}[A-Z0-9])(?![\w/])"
    r"|(?:(?<=\bID)|(?<=\bR[EÉ]F)|(?<=RENCE)|(?<=TRANSACTION))[\s:.#°N]{1,6}\d{8,20}\b"
)
# A name, a date and a balance, in an operator's receipt.
_WORDS_OF_A_RECEIPT = 10


def transaction_in(text: str) -> str | None:
    for found in _TRANSACTION.finditer(text[:2000].upper()):
        code = re.sub(r"^[\s:.#°N]+(?=\d+$)", "", found[0])
        if code in text or not re.match("[A-Z]{4}", code):  # "marmite10L" is none
            return code
    return None


def says_paid(text: str) -> bool:
    words = _words(text)
    if _CUES["not_yet"].search(words):
        return False
    if _CUES["paid"].search(words) or ("?" not in text and _CUES["done"].search(words)):
        return True
    return bool((len(text.split()) == 1 or _CUES["receipt"].search(words)) and transaction_in(text))


def asks_how_to_pay(text: str) -> bool:
    return bool(_CUES["how"].search(_words(text)))


def says_more(text: str) -> bool:
    """Whether any word is left that is not about paying. A complaint would be among them."""
    code = transaction_in(text)
    left = words = _words(text.upper().replace(code, " ") if code else text)
    for name in ("paid", "done", "how", "usual", "receipt"):
        left = _CUES[name].sub("", left)
    allowed = _WORDS_OF_A_RECEIPT if code and _CUES["pasted"].search(words) else 0
    return len(re.findall("[a-z]{2,}", left)) > allowed


def orders_meant(text: str, hers: Sequence[Order]) -> list[Order]:
    """Those that she names; else one that is owed, by its amount if she gives it; else her last."""
    named = {int(number) for number in re.findall(r"\bc (\d{1,15})\b", _words(text))}
    owed = [order for order in hers if order.is_owed]
    by_amount = [order for order in owed if order.total in amounts(text)]
    return [order for order in hers if order.id in named] or (by_amount or owed or [*hers])[:1]


def record(connection: Connection, claim: Claim, message_seq: int, now: float) -> None:
    """Inside the turn's transaction."""
    for order_id in claim.order_ids:
        if (order := orders.get(connection, order_id)) and order.is_owed:
            _record(connection, order, claim, message_seq, now)


def _record(
    connection: Connection, order: Order, claim: Claim, message_seq: int, now: float
) -> None:
    transfers.look_again(connection, now, order_id=order.id)
    if order.payment == "unpaid":
        order = orders.change(connection, order, payment="claimed")
        events.add(connection, "order.claimed", order, now)
    elif not claim.proof:
        return
    seen_on = claim.proof and transfers.order_proved_by(connection, claim.proof, order.id)
    said = {"proof": claim.proof, "message_seq": message_seq, "seen_on": seen_on}
    transfers.add(connection, order.id, now, status="claimed", amount=order.total, **said)
    alerts.tell_of_order(connection, "order_claimed", order, now, message_seq=message_seq)


def _words(text: str) -> str:
    return " ".join(tokens(text[:2000]))
