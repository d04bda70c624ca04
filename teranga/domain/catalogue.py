"""What a shop sells, where it delivers, and all the arithmetic on both."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from teranga.domain.text import tokens

# Whole, but for goods that are weighed or cut.
Quantity = int | float
_BY_MEASURE = re.compile(
    r"(?i)(?:\b(?:le|au|du|par|per) |[/(] ?|^)(?:kg|kilo|litre|m[èe]tre|m|yard)\b(?<!^m)"
)


def as_quantity(number: float) -> Quantity:
    return int(number) if number == int(number) else round(number, 3)


def _id_of(*names: str) -> str:
    return hashlib.sha256(" ".join(tokens(" ".join(names))).encode()).hexdigest()[:10]


@dataclass(frozen=True)
class Variant:
    """One thing that can be bought: a product, in one size, colour or pack."""

    product: str
    options: tuple[str, ...] = ()
    # None when the files give no sure price. A person must then quote it.
    price: int | None = None
    # From this quantity on, this price. A quantity of 0 stands for the shop's wholesale minimum.
    tiers: tuple[tuple[int, int], ...] = ()
    available: bool = True
    # Private. The variants of one row share the count, and one sold takes `stock_taken` of it.
    stock: int | None = None
    stock_of: str = ""
    stock_taken: float = 1
    # When staff gave the count, if it is not the file's.
    counted_at: float = 0
    categories: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()
    # Short facts that go with the price, such as "garantie 6 mois".
    facts: tuple[str, ...] = ()
    # What the price's cell says when it is no amount, such as "sur devis".
    price_text: str = ""
    description: str = ""
    reference: str = ""
    photo: str = ""
    source: str = ""
    cell: str = ""

    @cached_property
    def id(self) -> str:
        """Drawn from the name alone, so that it survives a new price or stock figure."""
        return _id_of(self.name)

    @cached_property
    def product_id(self) -> str:
        return _id_of(self.product)

    @property
    def name(self) -> str:
        return f"{self.product} {', '.join(self.options)}".strip()

    @property
    def is_by_measure(self) -> bool:
        """Whether it is sold by the kilo, the litre or the metre, so that 1.5 can be had."""
        return any(map(_BY_MEASURE.search, (self.product, *self.options, *self.facts)))

    def unit_price(self, quantity: float) -> int | None:
        reached = [price for start, price in sorted(self.tiers) if quantity >= start]
        return reached[-1] if reached and self.price is not None else self.price


@dataclass(frozen=True)
class Zone:
    places: tuple[str, ...]
    # None when the files give no sure fee.
    fee: int | None = None
    delay: str = ""
    name: str = ""
    served: bool = True
    free_from: int | None = None
    facts: tuple[str, ...] = ()
    source: str = ""
    cell: str = ""

    @property
    def id(self) -> str:
        return _id_of(*self.places)

    def fee_for(self, subtotal: int) -> int | None:
        return 0 if self.free_from and subtotal >= self.free_from else self.fee


@dataclass(frozen=True)
class Line:
    variant: str
    name: str
    quantity: Quantity
    unit_price: int

    @property
    def amount(self) -> int:
        return round(self.quantity * self.unit_price)


@dataclass(frozen=True)
class Quote:
    lines: tuple[Line, ...]
    # None while no place is known.
    delivery_fee: int | None = None

    @property
    def subtotal(self) -> int:
        return sum(line.amount for line in self.lines)

    @property
    def total(self) -> int:
        return self.subtotal + (self.delivery_fee or 0)


@dataclass(frozen=True)
class Catalogue:
    variants: Sequence[Variant] = ()
    zones: Sequence[Zone] = ()
    # For a delivery.
    minimum_order: int = 0

    @cached_property
    def by_id(self) -> dict[str, Variant]:
        return {variant.id: variant for variant in self.variants}

    @cached_property
    def by_reference(self) -> dict[str, Variant]:
        return {variant.reference: variant for variant in self.variants if variant.reference}

    @cached_property
    def by_place(self) -> dict[str, Zone]:
        return {place: zone for zone in self.zones for place in zone.places}

    @cached_property
    def by_category(self) -> dict[str, list[Variant]]:
        """By each variant's narrowest category. Those that have none are under ""."""
        groups: dict[str, list[Variant]] = {}
        for variant in self.variants:
            groups.setdefault(variant.categories[-1] if variant.categories else "", []).append(
                variant
            )
        return groups

    @cached_property
    def by_product(self) -> dict[str, list[Variant]]:
        groups: dict[str, list[Variant]] = {}
        for variant in self.variants:
            groups.setdefault(variant.product_id, []).append(variant)
        return groups

    def find(self, ids: Iterable[str]) -> list[Variant]:
        """Those that are still in the files."""
        return [self.by_id[id_] for id_ in ids if id_ in self.by_id]

    def quote(self, wanted: Iterable[tuple[Variant, float]], place: str | None = None) -> Quote:
        """Price the lines, with their tiers and the delivery. One with no price is left out."""
        lines = tuple(
            Line(variant.id, variant.name, as_quantity(quantity), price)
            for variant, quantity in wanted
            if (price := variant.unit_price(quantity)) is not None
        )
        zone = self.by_place.get(place or "")
        return Quote(lines, zone.fee_for(Quote(lines).subtotal) if zone else None)
