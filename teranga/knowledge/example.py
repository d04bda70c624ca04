"""Recognises the example shop's files, whose prices and payment numbers are invented."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from teranga.knowledge.own_files import own_files
from teranga.knowledge.profile_file import EXAMPLE_SHOP

# The example's files as release 0.1.0 copied them into shops' folders.
_RELEASED = {
    "orders.csv": "4c0de408435f3398",
    "knowledge/faq.csv": "c0295c2447d50390",
    "knowledge/livraison.csv": "c90ef143a839db7c",
    "knowledge/paiement-et-retours.md": "3f754b5fea36faa9",
    "knowledge/produits.csv": "9a27d08eea59a5e3",
}
_LARGEST_BYTES = 50_000


@dataclass(frozen=True)
class ExampleFiles:
    names: frozenset[str]
    # Whether the owner has a knowledge file of her own, so that these no longer answer.
    superseded: bool


def example_files(files: Mapping[str, Path]) -> ExampleFiles:
    """Those of a shop's files that are still the example's, unchanged."""
    names = frozenset(name for name, path in files.items() if _digest(path) in _digests())
    return ExampleFiles(names, any(name.startswith("knowledge/") for name in files.keys() - names))


@cache
def _digests() -> set[str | None]:
    shipped = own_files(EXAMPLE_SHOP)
    return {*_RELEASED.values(), *(_digest(shipped[n]) for n in shipped if n != "shop.toml")}


def _digest(path: Path) -> str | None:
    with suppress(OSError):
        if path.stat().st_size < _LARGEST_BYTES:
            return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    return None
