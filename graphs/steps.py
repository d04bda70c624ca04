"""Finds what a basket still lacks, and asks for it, one thing at a time."""

import hashlib
from dataclasses import dataclass

from graphs.clerk import Clerk
from teranga.domain.basket import Asks, Wish
from teranga.domain.catalogue import Quote, Variant
from teranga.domain.orders import Order
from teranga.domain.phones import phone_in


@dataclass(frozen=True)
class Step:
    asks: Asks
    text: str


def priced(clerk: Clerk) -> Quote:
    """Drop what can no longer be sold, saying so, and price the rest as the files now do."""
    basket, say = clerk.basket, clerk.say
    wanted: list[tuple[Variant, float]] = []
    for wish in list(basket.wishes):
        variants = [clerk.stock.current(v) for v in clerk.catalogue.find(wish.ids)]
        if not any(variant.available for variant in variants):
            gone = say("offer", name=wish.name, price=say("sold_out")) + "."
            clerk.said.append(clerk.answers.several(variants).text if variants else gone)
            basket.wishes = [other for other in basket.wishes if other is not wish]
            continue
        if len(variants) == 1:
            [variant], wish.ids = variants, [variants[0].id]
            clerk.needs_a_person |= variant.price is None or clerk.shop.is_withheld(variant.source)
            counts = {other.id: count for other, count in wanted} | {variant.id: wish.quantity or 0}
            if not clerk.stock.has(variant, counts):
                clerk.said.append(say("not_enough", name=variant.name))
                wish.quantity = None
            wanted += [(variant, wish.quantity)] if wish.quantity else []
    if zone := clerk.catalogue.by_place.get(basket.place or ""):
        clerk.needs_a_person |= clerk.shop.is_withheld(zone.source) or (
            zone.served and zone.fee is None
        )
    if not (zone and zone.served):
        basket.place = None
    quote = clerk.catalogue.quote(wanted, basket.place)
    basket.lines, basket.delivery_fee = list(quote.lines), quote.delivery_fee
    clerk.sources += [variant.source for variant, _ in wanted]
    return quote


def next_step(clerk: Clerk, quote: Quote) -> Step:
    basket, say = clerk.basket, clerk.say
    if not basket.wishes:
        return Step("product", say("what_to_order"))
    for wish in basket.wishes:
        if len(wish.ids) > 1 or not wish.quantity:
            return _complete(clerk, wish)
    if not (basket.picks_up or basket.place):
        if last := last_delivery(clerk):
            return Step("place", say("same_address", address=f"{last.place}, {last.street}"))
        return Step("place", say("where_to" if clerk.catalogue.zones else "pick_up_or_not"))
    if basket.place and quote.subtotal < clerk.catalogue.minimum_order:
        return Step(
            "product", say("under_minimum", amount=say.money(clerk.catalogue.minimum_order))
        )
    if basket.place and not basket.address:
        return Step("address", say("which_address", place=basket.place))
    if clerk.context.needs_phone and not basket.phone:
        known = [order.phone for order in clerk.context.orders() if order.phone]
        basket.phone = phone_in(basket.address or "", say.profile.country) or next(
            iter(known), None
        )
        if not basket.phone:
            return Step("phone", say("which_phone"))
    return Step("confirm", "\n".join([say("summary"), terms(clerk, quote), say("confirm")]))


def _complete(clerk: Clerk, wish: Wish) -> Step:
    clerk.talk.about, clerk.talk.quantity = wish.ids, None
    if len(wish.ids) == 1:
        [variant] = clerk.catalogue.find(wish.ids)
        return Step("quantity", f"{clerk.say.offer(variant)}. {clerk.say('how_many')}")
    listed = clerk.answers.several([clerk.stock.current(v) for v in clerk.catalogue.find(wish.ids)])
    clerk.talk.offered = [variant.id for variant in listed.offered]
    return Step("variant", f"{clerk.say('which_one')}\n{listed.text}")


def last_delivery(clerk: Clerk) -> Order | None:
    orders = clerk.context.orders()
    return next((order for order in orders if order.place in clerk.catalogue.by_place), None)


def terms(clerk: Clerk, quote: Quote) -> str:
    """Word all that the order would hold."""
    basket, say = clerk.basket, clerk.say
    lines = [*map(say.line, quote.lines)]
    if basket.place:
        fee = say.money(quote.delivery_fee) if quote.delivery_fee else say("free")
        lines += [
            say("delivery", place=basket.place, fee=fee),
            say("address", address=basket.address),
        ]
    else:
        lines.append(say("picked_up"))
    lines += [say("phone", phone=basket.phone)] if basket.phone else []
    lines += [say("note", note=basket.note)] if basket.note else []
    return "\n".join([*lines, say("total", amount=say.money(quote.total))])


def digest(clerk: Clerk) -> str:
    """Stands for all that a summary binds her to."""
    terms = clerk.basket.model_dump_json(include={"lines", "delivery_fee", "place", "address"})
    return hashlib.sha256(terms.encode()).hexdigest()[:12]
