"""Answers what a customer says of paying her own order, without the graph."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace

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
    if not (says_paid or asks_how or files) or not (meant := claims.orders_meant(text, hers())):
        return Decision()
    owed, is_all = [order for order in meant if order.is_owed], not claims.says_more(text)
    # After a delivery or a complaint a picture more likely shows damage, and beside a basket
    # her words on paying are for that basket.
    is_expected = owed and not (owed[0].closed_at or situation.basket) and is_all
    if says_paid or (files and is_expected and not (situation.ticket or "?" in text)):
        claim = _claim(owed, new, files) if owed else None
        return (
            replace(_about_a_claim(owed or meant, say), claim=claim)
            if is_all
            else Decision(claim=claim)
        )
    # With cash alone, the shop's own files may know better.
    ways = ways_to_pay(owed[0], say) if asks_how and is_expected and not files else []
    if len(ways) > say.profile.payment.cash:
        return _answer("\n".join([say("to_pay", **_about(owed[:1], say)), *ways]))
    return Decision()


def _about_a_claim(meant: list[Order], say: Quoting) -> Decision:
    order, about = meant[0], _about(meant, say)
    if order.is_owed or order.payment == "paid":
        return _answer(say("claim_noted" if order.is_owed else "already_paid", **about))
    return Decision(say("handover_error"), "dispute", "escalated", "payment")


def _about(meant: list[Order], say: Quoting) -> dict[str, str]:
    references = ", ".join(order.reference for order in reversed(meant))
    return {"reference": references, "amount": say.money(sum(order.total for order in meant))}


def _claim(owed: list[Order], new: Sequence[Arrival], files: Sequence[Arrival]) -> Claim:
    ids = [(claims.transaction_in(one.message.text or ""), one) for one in new]
    transaction, said = next(((found, one) for found, one in ids if found), (None, new[-1]))
    digests = (hashlib.sha256(file.data).hexdigest() for one in files for file in one.files)
    proof = transaction or next((SCREENSHOT + digest for digest in digests), None)
    return Claim(tuple(order.id for order in owed), (files[0] if files else said).message.id, proof)


def _answer(reply: str) -> Decision:
    return Decision(reply, "simple", "answered", details={"sources": ["orders"]})
