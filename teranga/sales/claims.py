"""Hears a customer say that she has paid. Her word only ever makes a payment `claimed`."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection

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
_FEW_WORDS = 5


def transaction_in(text: str) -> str | None:
    found = _TRANSACTION.search(text[:2000].upper())
    return found and re.sub(r"^[\s:.#°N]+(?=\d+$)", "", found[0])


def says_paid(text: str) -> bool:
    words = _words(text)
    if _CUES["not_yet"].search(words):
        return False
    is_a_receipt = len(text.split()) < 3 or _CUES["receipt"].search(words)
    return bool(_CUES["paid"].search(words) or (is_a_receipt and transaction_in(text)))


def says_more(text: str) -> bool:
    """Whether a claim comes with a complaint or a question, which must be heard too."""
    left = _CUES["usual"].sub("", _CUES["paid"].sub("", words := _words(text)))
    is_long = len(re.findall("[a-z]{2,}", left)) > _FEW_WORDS and not transaction_in(text)
    asks = "?" in text and not _CUES["received"].search(words)
    return is_long or asks or bool(_CUES["trouble"].search(words))


def is_only_courtesy(text: str) -> bool:
    left = _CUES["receipt"].sub("", _CUES["usual"].sub("", _words(text)))
    return "?" not in text and not re.search("[a-z]{2,}", left)


def asks_how_to_pay(text: str) -> bool:
    words = _words(text)
    return bool(_CUES["how"].search(words)) and len(words.split()) < 14


def order_meant(text: str, hers: Sequence[Order]) -> Order | None:
    """The one that she names; else the latest that is owed, or else is under way."""
    named = {int(number) for number in re.findall(r"\bc (\d{1,15})\b", _words(text))}
    meant = [order for order in hers if order.id in named] or hers
    owed = (order for order in meant if order.is_owed)
    return next(owed, None) or next((order for order in meant if not order.closed_at), None)


def record(connection: Connection, claim: Claim, message_seq: int, now: float) -> None:
    """Inside the turn's transaction."""
    if not ((order := orders.get(connection, claim.order_id)) and order.is_owed):
        return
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
