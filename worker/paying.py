"""Answers what a customer says of paying her own order, without the graph."""

import hashlib
from collections.abc import Callable, Sequence

from teranga.domain.orders import Order
from teranga.domain.paying import ways_to_pay
from teranga.domain.quoting import Quoting
from teranga.domain.transfers import SCREENSHOT, Claim
from teranga.sales import claims
from worker.commit import Decision
from worker.intake import Situation
from worker.media import Arrival


def about_paying(
    situation: Situation, new: Sequence[Arrival], hers: Callable[[], Sequence[Order]], say: Quoting
) -> Decision:
    """With no reply, the graph is still to answer: she said more, or nothing of a payment."""
    text = "\n".join(arrival.message.text or "" for arrival in new).strip()
    files = [one for one in new if one.message.kind in {"image", "document"}]
    says_paid, asks_how = claims.says_paid(text), claims.asks_how_to_pay(text)
    if not (says_paid or asks_how or files) or not (order := claims.order_meant(text, hers())):
        return Decision()
    about = {"reference": order.reference, "amount": say.money(order.total)}
    if says_paid or (files and _is_a_receipt(text, order, situation)):
        claim = _claim(order, new, files) if order.is_owed else None
        key = {"paid": "already_paid", "refunded": "now_refunded"}.get(order.payment, "claim_noted")
        return _decision(None if claims.says_more(text) else say(key, **about), claim)
    # With cash alone, the shop's own files may know better.
    ways = ways_to_pay(order, say) if asks_how and order.is_owed and not files else []
    has_more = len(ways) > say.profile.payment.cash
    return _decision("\n".join([say("to_pay", **about), *ways]) if has_more else None)


def _is_a_receipt(caption: str, order: Order, situation: Situation) -> bool:
    """A bare picture after a delivery or a complaint more likely shows damage."""
    is_expected = order.is_owed and not (order.closed_at or situation.ticket or situation.basket)
    return is_expected and claims.is_only_courtesy(caption)


def _claim(order: Order, new: Sequence[Arrival], files: Sequence[Arrival]) -> Claim:
    ids = [(claims.transaction_in(one.message.text or ""), one) for one in new]
    transaction, said = next(((found, one) for found, one in ids if found), (None, new[-1]))
    digests = (hashlib.sha256(file.data).hexdigest() for one in files for file in one.files)
    proof = transaction or next((SCREENSHOT + digest for digest in digests), None)
    return Claim(order.id, (files[0] if files else said).message.id, proof)


def _decision(reply: str | None, claim: Claim | None = None) -> Decision:
    if reply is None:
        return Decision(claim=claim)
    return Decision(reply, "simple", "answered", details={"sources": ["orders"]}, claim=claim)
