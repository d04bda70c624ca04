"""Words prices, fees and totals for a customer. No model writes one."""

from collections.abc import Sequence
from dataclasses import dataclass

from babel.numbers import format_decimal

from teranga.domain.catalogue import Line, Quote, Variant, Zone
from teranga.domain.orders import Order
from teranga.domain.profile import Profile
from teranga.domain.records import Record
from teranga.domain.wording import Language


@dataclass(frozen=True)
class Quoting:
    profile: Profile
    language: Language | None = None

    def __call__(self, key: str, **values: object) -> str:
        return self.profile.say(key, self.language, **values)

    def money(self, amount: int) -> str:
        return self.profile.currency.show(amount, self.language or self.profile.language)

    def offer(self, variant: Variant, *, short: bool = False) -> str:
        """Its name and its price, or that it is sold out. `short` leaves out tiers and facts."""
        return self("offer", name=variant.name, price=self.price(variant, short=short))

    def price(self, variant: Variant, *, short: bool = False) -> str:
        if not variant.available:
            return self("sold_out")
        if variant.price is None:
            return variant.price_text or self("on_request")
        tiers = (self("tier", price=self.money(p), count=n) for n, p in sorted(variant.tiers))
        extras = "" if short else ", ".join([*tiers, *variant.facts])
        return self.money(variant.price) + (f" ({extras})" if extras else "")

    def sold_out(self, variant: Variant) -> str:
        usual = (
            f" ({self('usual_price', price=self.money(variant.price))})" if variant.price else ""
        )
        return self("offer", name=variant.name, price=self("sold_out") + usual)

    def price_range(self, variants: Sequence[Variant]) -> str:
        """One line for all the variants of a product."""
        prices = {v.price for v in variants if v.available and v.price is not None}
        if len(variants) == 1 or not prices:
            return self.offer(variants[0], short=True)
        price = self.money(min(prices))
        price = price if len(prices) == 1 else self("from_price", price=price)
        return self("offer", name=variants[0].product, price=price)

    def fee(self, zone: Zone) -> str:
        unpriced = "free" if zone.fee == 0 else "it_depends" if zone.facts else "on_request"
        return self.money(zone.fee) if zone.fee else self(unpriced)

    def delivery(self, zone: Zone, place: str) -> str:
        if not zone.served:
            return self("not_served", place=place)
        fee = self.fee(zone)
        extras = [self("delay", time=zone.delay)] if zone.delay else []
        extras += zone.facts
        if zone.free_from and zone.fee:
            extras.append(self("free_from", amount=self.money(zone.free_from)))
        return (
            self("delivery", place=place, fee=fee + (f" ({', '.join(extras)})" if extras else ""))
            + "."
        )

    def line(self, line: Line) -> str:
        count = format_decimal(
            line.quantity, locale=self.language or self.profile.language, group_separator=False
        )
        name = f"{count} × {line.name}"
        return self("offer", name=name, price=self.money(line.amount))

    def record(self, order: Order) -> Record:
        """An order as the shop's own system would give it."""
        day = self.profile.day_at(order.created_at)
        status, total = self(f"order_{order.status}"), self.money(order.total)
        return Record(order.reference, frozenset(), status, total, f"{day:%d/%m/%Y}")

    def quote(self, quote: Quote, place: str | None = None) -> str:
        """Each line, the delivery if it is known, and the total if there is anything to add."""
        lines = [self.line(line) for line in quote.lines]
        if place and quote.delivery_fee is not None:
            fee = self.money(quote.delivery_fee) if quote.delivery_fee else self("free")
            lines.append(self("delivery", place=place, fee=fee))
        total = [self("total", amount=self.money(quote.total))] if len(lines) > 1 else []
        return "\n".join([*lines, *total])
