"""Answers a question on the catalogue, as a shopkeeper would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from teranga.domain.basket import MAX_QUANTITY, Asks
from teranga.domain.catalogue import Catalogue, Variant
from teranga.domain.moves import Move
from teranga.domain.quoting import Quoting
from teranga.domain.text import one_line

MAX_LISTED = 12
MAX_IN_A_PRICE_LIST = 40
_ALTERNATIVES = 4


@dataclass(frozen=True)
class Answer:
    """With no text, it means that only a person can say."""

    text: str = ""
    sources: Sequence[str] = ()
    # What she would have to say next to buy it, and the variants that the text numbers.
    asks: Asks | None = None
    offered: Sequence[Variant] = ()
    # What the talk is now about, if that is narrower than what she asked.
    about: Sequence[Variant] = ()


@dataclass(frozen=True)
class Answers:
    catalogue: Catalogue
    say: Quoting
    # Gives a variant as it stands once open orders are counted.
    current: Callable[[Variant], Variant] = lambda variant: variant

    def to(self, move: Move) -> Answer:
        variants = [self.current(variant) for variant in self.catalogue.find(move.ids)]
        if move.kind == "delivery":
            return self._delivery(move.text)
        if move.kind == "unlisted":
            sorry = self.say("not_sold", name=one_line(move.text, 60))
            return Answer(f"{sorry} {self.instead(variants) or self.say('ask_a_person')}")
        if move.kind == "cheapest":
            return self._cheapest(variants or self.catalogue.variants)
        if not variants:
            return self._price_list() if move.kind == "list" else Answer()
        answer = self._one(variants[0], move) if len(variants) == 1 else self.several(variants)
        if answer.text and answer.asks and move.kind in {"stock", "bargain"}:
            lead = (
                "fixed_price"
                if move.kind == "bargain"
                else "we_have"
                if variants[1:]
                else "in_stock"
            )
            return Answer(
                f"{self.say(lead)}\n{answer.text}", answer.sources, answer.asks, answer.offered
            )
        return answer

    def total(self, moves: Sequence[Move], place: str | None) -> Answer:
        """Add up several lines. Where several variants fit one, give their prices instead."""
        found = [[self.current(v) for v in self.catalogue.find(move.ids)] for move in moves]
        found = [[variant for variant in each if variant.available] or each for each in found]
        counts = [move.quantity or 1 for move in moves]
        if not all(map(is_possible, counts, found)):
            return Answer(self.say("bad_quantity", most=MAX_QUANTITY), asks="quantity")
        if not all(len(each) == 1 and each[0].available and each[0].price for each in found):
            answers = [self.to(Move("price", move.ids)) for move in moves]
            text = (
                "\n".join(answer.text for answer in answers) if all(a.text for a in answers) else ""
            )
            return Answer(text, answers[-1].sources, answers[-1].asks, answers[-1].offered)
        wanted = [(each[0], count) for each, count in zip(found, counts, strict=True)]
        quote = self.catalogue.quote(wanted, place)
        text = self.say.quote(quote, place)
        if len(quote.lines) == 1 and quote.lines[0].quantity > 1:
            each = self.say("each", price=self.say.money(quote.lines[0].unit_price))
            text = text.replace(
                self.say.line(quote.lines[0]), f"{self.say.line(quote.lines[0])} ({each})"
            )
        return Answer(text, _sources([variant for variant, _ in wanted]), "product")

    def several(self, variants: Sequence[Variant]) -> Answer:
        """List them with their prices, numbered if each can be shown."""
        in_stock = [variant for variant in variants if variant.available]
        if not in_stock:
            return self._sold_out(variants)
        if len(variants) > MAX_LISTED and len({variant.product_id for variant in variants}) > 1:
            return Answer(self._by_product(variants, 2 * MAX_LISTED), _sources(variants), "variant")
        shown, short = in_stock[: 2 * MAX_LISTED], len(variants) > 4
        lines = [f"{n}. {self.say.offer(v, short=short)}" for n, v in enumerate(shown, start=1)]
        lines += (
            [self.say("more", count=len(in_stock) - len(shown))] if in_stock[len(shown) :] else []
        )
        lines += [self.say.offer(variant) for variant in variants if not variant.available][:4]
        return Answer("\n".join(lines), _sources(variants), "variant", shown)

    def instead(self, near: Sequence[Variant]) -> str:
        """Name what comes nearest, with no price: she could take it for that of what she asked."""
        in_stock = [variant for variant in near if variant.available]
        products = dict.fromkeys(variant.product for variant in in_stock)
        names = list(products) if len(products) > 2 else [variant.name for variant in in_stock]
        return f"{self.say('instead')} {' ; '.join(names[: 2 * _ALTERNATIVES])}." if names else ""

    def _one(self, variant: Variant, move: Move) -> Answer:
        if not variant.available:
            return self._sold_out([variant])
        if variant.price is None and not variant.price_text:
            return Answer()
        described = f" {variant.description}" if move.kind == "details" else ""
        asks: Asks | None = "quantity" if variant.price else None
        return Answer(f"{self.say.offer(variant)}.{described}".strip(), [variant.source], asks)

    def _sold_out(self, variants: Sequence[Variant]) -> Answer:
        first, catalogue = variants[0], self.catalogue
        kin = [self.current(v) for v in catalogue.by_product[first.product_id][:MAX_LISTED]]
        if not any(variant.available for variant in kin):
            words = set(first.name.lower().split())
            shelf = catalogue.by_category[first.categories[-1] if first.categories else ""][:500]
            kin = sorted(shelf, key=lambda other: -len(words & set(other.name.lower().split())))
            head = first.product.lower().split()[0]
            kin = [
                self.current(v)
                for v in kin[:MAX_LISTED]
                if first.categories or head in v.name.lower()
            ]
        lines = [f"{self.say.sold_out(variant)}." for variant in variants[:_ALTERNATIVES]]
        near = [variant for variant in kin if variant.available][:_ALTERNATIVES]
        return Answer("\n".join([*lines, self.instead(near)]).strip(), _sources(variants))

    def _cheapest(self, variants: Sequence[Variant]) -> Answer:
        priced = [variant for variant in variants if variant.available and variant.price]
        if not priced:
            return Answer()
        least = min(variant.price or 0 for variant in priced)
        cheapest = [variant for variant in priced if variant.price == least][:_ALTERNATIVES]
        lines = [self.say("cheapest"), *map(self.say.offer, cheapest)]
        return Answer("\n".join(lines), _sources(cheapest), "product", about=cheapest)

    def _price_list(self) -> Answer:
        catalogue, lines = self.catalogue, [self.say("price_list")]
        if len(catalogue.by_product) <= MAX_IN_A_PRICE_LIST / 2 or len(catalogue.by_category) == 1:
            lines.append(self._by_product(catalogue.variants[:2000], MAX_IN_A_PRICE_LIST))
        else:
            for category, variants in list(catalogue.by_category.items())[: 2 * MAX_LISTED]:
                names = list(dict.fromkeys(v.product for v in variants[:100] if v.available))
                listed = ", ".join(names[:6]) + ("…" if names[6:] else "")
                lines.append(
                    f"- {self.say('offer', name=category, price=listed) if category else listed}"
                )
        return Answer("\n".join(lines), _sources(catalogue.variants[:200]), "variant")

    def _by_product(self, variants: Sequence[Variant], most: int) -> str:
        groups: dict[str, list[Variant]] = {}
        for variant in variants:
            groups.setdefault(variant.product_id, []).append(variant)
        lines = [f"- {self.say.price_range(group)}" for group in list(groups.values())[:most]]
        more = [self.say("more", count=len(groups) - most)] if len(groups) > most else []
        return "\n".join([*lines, *more])

    def _delivery(self, place: str) -> Answer:
        if zone := self.catalogue.by_place.get(place):
            is_known = zone.fee is not None or zone.facts or not zone.served
            return Answer(self.say.delivery(zone, place), [zone.source]) if is_known else Answer()
        zones = [zone for zone in self.catalogue.zones if zone.served]
        lines = [
            self.say.delivery(zone, ", ".join(zone.places)) for zone in zones[: 2 * MAX_LISTED]
        ]
        more = [self.say("more", count=len(zones) - len(lines))] if zones[len(lines) :] else []
        return Answer(
            "\n".join([*lines, *more]), list(dict.fromkeys(zone.source for zone in zones))
        )


def is_possible(quantity: float, variants: Sequence[Variant]) -> bool:
    can_be_cut = quantity == int(quantity) or all(variant.is_by_measure for variant in variants)
    return 0 < quantity <= MAX_QUANTITY and can_be_cut


def _sources(variants: Sequence[Variant]) -> list[str]:
    return list(dict.fromkeys(variant.source for variant in variants))
