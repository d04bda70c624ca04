"""Lists what was understood of the shop's files."""

from itertools import groupby
from typing import Any

from teranga.cli.terminal import show
from teranga.domain.quoting import Quoting
from teranga.knowledge.passages import Passage
from teranga.knowledge.shop import Shop


def passages_of(shop: Shop) -> list[Passage]:
    """The passages, and each variant and zone as the sentence that a customer is told."""
    say, catalogue = Quoting(shop.profile), shop.catalogue
    listed = [
        *shop.passages,
        *(Passage(variant.source, say.offer(variant)) for variant in catalogue.variants),
        *(
            Passage(zone.source, say.delivery(zone, ", ".join(zone.places)))
            for zone in catalogue.zones
        ),
    ]
    return sorted(listed, key=lambda passage: passage.source)


def catalogue_of(shop: Shop) -> dict[str, Any]:
    products = [
        {
            "id": product_id,
            "name": variants[0].product,
            "category": " > ".join(variants[0].categories) or None,
            "other_names": variants[0].other_names,
            "source": variants[0].source,
            "variants": [
                {
                    "id": variant.id,
                    "name": variant.name,
                    "price": variant.price,
                    "tiers": [{"from": start, "price": price} for start, price in variant.tiers],
                    "available": variant.available,
                }
                for variant in variants
            ],
        }
        for product_id, variants in shop.catalogue.by_product.items()
    ]
    fields = ("id", "places", "fee", "delay", "served", "free_from", "source")
    unreadable = [
        {"source": name.removeprefix("knowledge/"), "cell": "", "cause": str(cause)}
        for name, cause in shop.problems.items()
    ]
    return {
        "currency": shop.profile.currency.code,
        "products": products,
        "zones": [{name: getattr(zone, name) for name in fields} for zone in shop.catalogue.zones],
        "minimum_order": shop.catalogue.minimum_order,
        "tables": [vars(layout) | {"columns": dict(layout.columns)} for layout in shop.layouts],
        "held_back": [
            *(vars(one) | {"cause": str(one.cause)} for one in shop.notices),
            *unreadable,
        ],
    }


def print_catalogue(shop: Shop) -> None:
    say, catalogue = Quoting(shop.profile), shop.catalogue
    for layout in shop.layouts:
        show(f"{layout.source} {layout.sheet}".strip(), "green")
        show("  " + ", ".join(f"{name} → {role}" for name, role in layout.columns))
    for categories, variants in groupby(catalogue.variants, key=lambda variant: variant.categories):
        show(" > ".join(categories) or "Products", "green")
        for variant in variants:
            show(f"  - {say.offer(variant)}")
    for zone in catalogue.zones:
        show(say.delivery(zone, ", ".join(zone.places)))
    if catalogue.minimum_order:
        show(f"Minimum order for a delivery: {say.money(catalogue.minimum_order)}")
    counts = len(catalogue.by_product), len(catalogue.variants), len(catalogue.zones)
    show("{} products, {} variants, {} zones.".format(*counts))
