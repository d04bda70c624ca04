"""The entries worth weighing for a query, and the evidence for each."""

import math
from dataclasses import dataclass

import numpy as np

from teranga.knowledge.local.grams import Floats
from teranga.knowledge.local.index import Index, Likeness, Query

SHORTLIST = 10
MAX_ROWS_AN_ANSWER = 5
_INTENT_GROUPS = (
    ("simple/price", "simple/stock"),
    ("simple/delivery_area", "simple/delivery_fee", "simple/delivery_time"),
    ("simple/advice", "simple/product_info", "simple/usage"),
    ("off_topic/",),
)


@dataclass(frozen=True)
class Candidates:
    """A group is one entry, or the rows that the query names equally: a product in three sizes."""

    groups: list[list[int]]
    features: Floats
    # 1 where the query is a row's whole name and words of its table, and nothing else.
    spelled_out: Floats


def candidates(index: Index, query: Query) -> Candidates:
    likeness = index.likeness(query)
    shared = np.zeros(len(index.entries), np.float32)
    for term in query.terms:
        shared[index.holders.get(term, [])] += index.weight(term) * index.rarity(term)
    rough = likeness.any_grams + likeness.any_meaning + 0.3 * likeness.intent + 0.4 * shared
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
        np.array([_is_spelled_out(index, query, group[0]) for group in groups], np.float32),
    )


def _is_spelled_out(index: Index, query: Query, position: int) -> bool:
    found, asked = index.terms[position], set(query.terms)
    named = any(name and name <= asked for name in found.names)
    return index.entries[position].kind == "row" and named and asked <= found.title | found.context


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
        return [index.weight(term) * index.rarity(term) for term in some] or [0]

    whole = mass(asked) + 0.1
    missed = asked - found.all
    return [
        *(float(scores[position]) for scores in vars(likeness).values()),
        mass(asked & found.title) / whole,
        mass(asked & found.all) / whole,
        max(sum(telling(name & asked)) / (sum(telling(name)) + 0.05) for name in found.names),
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


def _about(index: Index, query: Query) -> list[float]:
    names = index.trained.intent_names
    unknown = [index.weight(term) for term in query.terms if term not in index.holders]
    last = query.terms[-1] if query.terms else ""
    return [
        *(
            float(query.intents[[name.startswith(group) for name in names]].sum())
            for group in _INTENT_GROUPS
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
    row, place = entry.kind == "row", "livraison" in index.terms[group[0]].context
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
