"""Puts together one catalogue from what all the files say, and holds back what they dispute."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from teranga.domain.catalogue import Catalogue, Variant, Zone
from teranga.domain.money import Currency
from teranga.domain.text import tokens
from teranga.knowledge.causes import Cause
from teranga.knowledge.passages import Passage
from teranga.knowledge.reading import fees, terms
from teranga.knowledge.reading.findings import Finding, Notice


def assemble(findings: Sequence[Finding], currency: Currency) -> tuple[Catalogue, list[Notice]]:
    passages = [found for found in findings if isinstance(found, Passage)]
    notices = [found for found in findings if isinstance(found, Notice)]
    variants = _undisputed([found for found in findings if isinstance(found, Variant)], notices)
    zones = [found for found in findings if isinstance(found, Zone)] or [
        zone for passage in passages for zone in fees.from_sentences(passage, currency)
    ]
    zones = _zones(zones, notices)
    for found, sentence, source in terms.stated(terms.FREE_DELIVERY, passages):
        threshold, scope = currency.parse(found["amount"]), _scope(sentence, zones)
        zones = [replace(zone, free_from=threshold) if zone in scope else zone for zone in zones]
        if zones and not scope:
            cause = Cause("free_elsewhere")
            notices.append(Notice(source, sentence, cause))
    minimums = {
        currency.parse(m["amount"]) or 0 for m, _, _ in terms.stated(terms.MINIMUM_ORDER, passages)
    }
    minimum = minimums.pop() if len(minimums) == 1 else 0
    return Catalogue(list(_with_wholesale(variants, passages, notices)), zones, minimum), notices


def _undisputed(variants: list[Variant], notices: list[Notice]) -> list[Variant]:
    """One variant for each name. Where rows give it different prices, it has none."""
    by_id: dict[str, list[Variant]] = defaultdict(list)
    for variant in variants:
        by_id[variant.id].append(variant)
    kept = []
    for twins in by_id.values():
        priced = [twin for twin in twins if twin.price is not None] or twins
        if len({twin.price for twin in priced}) > 1:
            other = next(twin for twin in priced if twin.price != priced[0].price)
            where = {"name": other.name, "source": priced[0].source, "cell": priced[0].cell}
            notices.append(Notice(other.source, other.cell, Cause("two_prices", where)))
            kept.append(replace(priced[0], price=None))
        else:
            kept.append(priced[0])
    return kept


def _zones(zones: list[Zone], notices: list[Notice]) -> list[Zone]:
    """A place that is in two zones with different fees gets a zone of its own, with no fee."""
    first: dict[tuple[str, ...], Zone] = {}
    disputed = {}
    for zone in zones:
        for place in zone.places:
            if (other := first.setdefault(tuple(tokens(place)), zone)).fee != zone.fee:
                where = {"name": place, "source": other.source, "cell": other.cell}
                notices.append(Notice(zone.source, zone.cell, Cause("two_fees", where)))
                disputed[tuple(tokens(place))] = Zone((place,), source=zone.source)
    rest = [
        replace(zone, places=tuple(p for p in zone.places if tuple(tokens(p)) not in disputed))
        for zone in zones
    ]
    return [zone for zone in [*rest, *disputed.values()] if zone.places]


def _scope(sentence: str, zones: list[Zone]) -> list[Zone]:
    """The zones that a sentence on free delivery is for: those that it names, or else all."""
    said = f" {' '.join(tokens(sentence))} "
    if numbers := re.search(r" zones? ((?:(?:\d\d?|[a-e]|et|and) )+)", said):
        listed = numbers[1].split()
        if len(listed) == 3 and listed[1] == "a" and (listed[0] + listed[2]).isdecimal():
            listed = [str(n) for n in range(int(listed[0]), int(listed[2]) + 1)]
        return [z for z in zones if set(tokens(z.name or z.places[0])[-1:]) & set(listed)]
    named = [
        zone
        for zone in zones
        if any(f" {' '.join(tokens(name))} " in said for name in (*zone.places, zone.name) if name)
    ]
    if named and re.search(r" (sauf|hors|except) ", said):
        return [zone for zone in zones if zone not in named]
    is_local = re.search(r"\b(à|a|sur|dans|in) (tout |toute )?[A-ZÀ-Ý][a-zà-ÿ]{2}", sentence)
    return named or ([] if is_local else zones)


def _with_wholesale(
    variants: list[Variant], passages: list[Passage], notices: list[Notice]
) -> Iterator[Variant]:
    """Start each wholesale price at the quantity that its file states, or else any file."""
    stated = [(int(m["count"]), source) for m, _, source in terms.stated(terms.WHOLESALE, passages)]
    unsaid = {}
    for variant in variants:
        if all(start for start, _ in variant.tiers):
            yield variant
            continue
        starts = {n for n, source in stated if source == variant.source} or {n for n, _ in stated}
        known = starts.pop() if len(starts) == 1 else 0
        tiers = tuple((start or known, price) for start, price in variant.tiers if start or known)
        if not known:
            cause = Cause("wholesale_from")
            unsaid[variant.source] = Notice(variant.source, "", cause)
        yield replace(variant, tiers=tiers)
    notices += unsaid.values()
