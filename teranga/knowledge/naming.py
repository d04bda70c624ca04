"""Finds the products that staff name. Unlike a customer, they know what the list calls them."""

from rapidfuzz.distance import OSA

from teranga.domain.catalogue import Catalogue, Variant
from teranga.domain.text import tokens

_FILLER = frozenset({"a", "au", "d", "de", "des", "du", "en", "l", "la", "le", "les", "of", "the"})


def variants_named(typed: str, catalogue: Catalogue, *, loosely: bool = False) -> list[Variant]:
    """Those that have all her words. Unless `loosely`, one that has no other word is the one."""
    asked = _words(typed)
    for fits in (str.startswith if loosely else str.__eq__, _is_near) if asked else ():
        found = [
            variant
            for variant in catalogue.variants
            if (own := _words(" ".join([variant.name, variant.reference, *variant.other_names])))
            and all(any(fits(word, hers) for word in own) for hers in asked)
        ]
        whole = [variant for variant in found if _words(variant.name) == asked and not loosely]
        if found:
            return whole or found
    return []


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") or word for word in tokens(text) if word not in _FILLER}


def _is_near(word: str, hers: str) -> bool:
    """A figure must be exact. A word may be cut short, or have one slip."""
    if hers.isdigit() or len(hers) < 3:
        return word == hers
    return word.startswith(hers) or (len(hers) > 4 and OSA.distance(word, hers) <= 1)
