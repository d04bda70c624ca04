"""The entries worth weighing for a query, and the evidence for each."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from teranga.domain.text import fold
from teranga.knowledge.local.frequencies import frequencies
from teranga.knowledge.local.grams import Floats
from teranga.knowledge.local.index import TERMS_SHARE, Index, Likeness, Query

SHORTLIST = 10
MAX_ROWS_AN_ANSWER = 5
# Asked about a product, these are not answered by its price.
_ABOUT_THE_GOODS = (
    "advice product_info usage origin authenticity organic halal allergy shelf_life storage "
    "cleaning colours materials weight_dimensions brand difference pregnancy_safety compatibility "
    "durability power_use included restock"
)
_INTENT_GROUPS = (
    ("simple/price", "simple/stock"),
    ("simple/delivery_area", "simple/delivery_fee", "simple/delivery_time"),
    tuple(f"simple/{name}" for name in _ABOUT_THE_GOODS.split()),
    ("off_topic/",),
)


@dataclass(frozen=True)
class Candidates:
    """A group is one entry, or the rows that the query names equally: a product in three sizes."""

    groups: list[list[int]]
    features: Floats
    # Bounds on the confidence, which the ranker's guess cannot cross.
    least: Floats
    most: Floats


def candidates(index: Index, query: Query) -> Candidates:
    likeness = index.likeness(query)
    shared = TERMS_SHARE * index.shared_terms(query.terms)
    rough = likeness.any_grams + likeness.any_meaning + 0.3 * likeness.any_intent + shared
    groups: list[list[int]] = []
    for position in np.argsort(-rough)[: 5 * SHORTLIST].tolist():
        if len(groups) < SHORTLIST and not any(position in group for group in groups):
            groups.append(_equally_named(index, query, position, rough))

    evidence = np.array(
        [_evidence(index, query, likeness, group[0]) for group in groups], dtype=np.float32
    )
    evidence = np.column_stack([evidence, rough[[group[0] for group in groups]]])
    about_query = _about(index, query)
    about_entry = [_about_entry(index, group, about_query) for group in groups]
    features = np.column_stack(
        [evidence, _leads(evidence), about_entry, np.tile(about_query, (len(groups), 1))]
    )
    return Candidates(
        [group[:MAX_ROWS_AN_ANSWER] for group in groups],
        features.astype(np.float32),
        *np.array([_bounds(index, query, group[0]) for group in groups], np.float32).T,
    )


def spells_out(index: Index, query: Query, row: int) -> bool:
    """Whether the query is a row's whole name, with words of its table and nothing else."""
    found, asked = index.terms[row], set(query.terms)
    return (
        any(name and name <= asked for name in found.names) and asked <= found.title | found.context
    )


def _bounds(index: Index, query: Query, position: int) -> tuple[float, float]:
    entry = index.entries[position]
    if entry.kind != "row":
        return 0, 1
    if not index.terms[position].title & query.terms.keys():
        # A like product may be offered on a menu. Another town is never of use.
        return 0, 0 if entry.is_delivery else 0.4
    return 0.9 * spells_out(index, query, position), 1


def _equally_named(index: Index, query: Query, position: int, rough: Floats) -> list[int]:
    entry, asked = index.entries[position], set(query.terms)
    named = index.terms[position].title & asked
    if entry.kind != "row" or not named:
        return [position]
    rows = [
        other
        for other in set.intersection(*(index.named[term] for term in named))
        if index.entries[other].source == entry.source and index.terms[other].title & asked == named
    ]
    # "Yoff" is one row's whole name, and only a part of "Grand Yoff".
    exact = [row for row in rows if any(name and name <= asked for name in index.terms[row].names)]
    others = sorted(set(exact or rows), key=lambda row: -rough[row])
    return others if position in others else [position]


def _evidence(index: Index, query: Query, likeness: Likeness, position: int) -> list[float]:
    found, asked = index.terms[position], set(query.terms)

    def mass(some: set[str] | frozenset[str]) -> float:
        return sum(index.weight(term) for term in some)

    def telling(some: set[str] | frozenset[str]) -> list[float]:
        return [index.telling(term) for term in some] or [0]

    whole = mass(asked) + 0.1
    missed = asked - found.all
    order, words = list(query.terms), list(query.terms.values())
    weights = np.array([index.weight(term) for term in order])
    lacking = np.array([term in missed for term in order], dtype=bool)
    near = np.where(lacking, index.vectors.nearest_words(words, found.words), 1)
    back = index.vectors.nearest_words(found.words[: len(found.title)], words)
    # "Lapin braisé" is not "poulet braisé": a missing word that stands beside a matching one.
    swapped = [
        index.weight(term) * (1 - near[n])
        for n, term in enumerate(order)
        if term in missed and found.title & set(order[max(n - 1, 0) : n + 2])
    ]
    named = max(
        (
            sum(telling(name & asked)) / (sum(telling(name)) + 0.05)
            for name in found.names
            if name & asked
        ),
        default=0,
    )
    # A word that everyday language seldom uses is a product or a place, not a turn of phrase.
    unusual = [
        index.weight(term) * (1 - frequencies().of(fold(query.terms[term]))) for term in missed
    ]
    return [
        *(float(scores[position]) for scores in vars(likeness).values()),
        mass(asked & found.title) / whole,
        mass(asked & found.all) / whole,
        named,
        float(weights @ near) / whole,
        float((weights * near)[lacking].max(initial=0)),
        -float((weights * (1 - near)).max(initial=0)),
        float(back.mean()) if back.size else 0,
        -max(swapped, default=0) * (1 - named) * (index.entries[position].kind == "row"),
        -max(unusual, default=0),
        min(sum(telling(asked & found.title)), 2),
        min(sum(telling(asked & found.all)), 2),
        max(telling(asked & found.all)),
        min(len(asked & found.all), 4) / 4,
        -min(mass({term for term in missed if term in index.holders}), 3),
        -max(telling({term for term in missed if term in index.named})),
        -float(any(term.isdecimal() for term in missed)),
    ]


def _leads(evidence: Floats) -> Floats:
    """By how much each candidate beats the best of the others, on each piece of evidence."""
    ordered = np.sort(np.vstack([evidence, np.minimum(evidence.min(axis=0), 0)]), axis=0)
    return np.asarray(evidence - np.where(evidence == ordered[-1], ordered[-2], ordered[-1]))


@cache
def _grouped(names: tuple[str, ...]) -> list[list[int]]:
    return [
        [n for n, name in enumerate(names) if name.startswith(group)] for group in _INTENT_GROUPS
    ]


def _about(index: Index, query: Query) -> list[float]:
    unknown = [index.weight(term) for term in query.terms if term not in index.holders]
    last = next(reversed(query.terms), "")
    return [
        *(
            float(query.intents[members].sum())
            for members in _grouped(tuple(index.trained.intent_names))
        ),
        float(query.intents.max()),
        min(sum(unknown), 3),
        max(unknown, default=0),
        # What is asked for, or where to, tends to end the sentence.
        0 if last in index.holders else index.weight(last),
        math.log1p(min(len(query.terms), 8)),
    ]


def _about_entry(index: Index, group: list[int], about_query: list[float]) -> list[float]:
    entry = index.entries[group[0]]
    row, place = entry.kind == "row", entry.is_delivery
    goods, delivery, advice, _, _, _, most_unknown, last_unknown, _ = about_query
    return [
        row,
        entry.kind == "prose",
        row and place,
        math.log(min(len(group), 10)),
        row * (delivery if place else goods),
        row * advice,
        row * most_unknown,
        (goods + delivery) * last_unknown,
    ]
