"""Counts orders against the stock that the files give."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from teranga.domain.basket import Limit
from teranga.domain.catalogue import Variant
from teranga.knowledge.shop import Shop


@dataclass
class Stock:
    shop: Shop
    # How many of each variant are in orders that are open, or were delivered since a moment.
    held: Callable[[float], Mapping[str, float]]
    # The order that is being changed does not count against itself.
    own: Mapping[str, float] = field(default_factory=dict)
    _held: dict[float, Mapping[str, float]] = field(default_factory=dict)

    def limit(self, variant: Variant) -> Limit | None:
        if variant.stock is None:
            return None
        kin = self.shop.catalogue.by_product[variant.product_id]
        shares = {
            other.id: other.stock_taken for other in kin if other.stock_of == variant.stock_of
        }
        # A file that was saved after a delivery is taken to count it.
        since = variant.counted_at or self.shop.saved_at.get(variant.source, 0)
        return Limit(stock=variant.stock, since=since, shares=shares)

    def has(self, variant: Variant, wanted: Mapping[str, float]) -> bool:
        """Whether the stock that this variant draws on covers all that is wanted of it."""
        if (limit := self.limit(variant)) is None:
            return True
        if limit.since not in self._held:
            self._held[limit.since] = self.held(limit.since)
        held = self._held[limit.since]
        return limit.allows(
            {i: held.get(i, 0) - self.own.get(i, 0) + wanted.get(i, 0) for i in limit.shares}
        )

    def current(self, variant: Variant) -> Variant:
        is_gone = variant.available and not self.has(variant, {variant.id: 1})
        return replace(variant, available=False) if is_gone else variant
