"""Finds the terms of sale that sentences state: free delivery, a minimum order, wholesale."""

import re
from collections.abc import Iterable, Iterator

from teranga.domain.money import FIGURE, SIGN
from teranga.domain.text import fold
from teranga.knowledge.passages import Passage

_FROM = (
    r"(?:a partir de|des|au-dela de|au-dessus de|plus de|superieure?s? a|depasse|atteint"
    r"|from|over|above)"
)
_AMOUNT = rf"(?P<amount>{FIGURE} ?(?:{SIGN})?)(?![\w%])(?! ?(?:kg|km|pieces|articles|%))"
_FREE = r"\b(?:gratuite?|offerte?|gratuitement|free)\b"
FREE_DELIVERY = re.compile(rf"^(?=.*(?:livr|deliver|shipping))(?=.*{_FREE}).*?\b{_FROM} {_AMOUNT}")
MINIMUM_ORDER = re.compile(
    r"(?:minimum (?:de |d')(?:commande|achat)|(?:commande|achat|panier|montant) minim\w+"
    rf"|minimum order)\D{{0,40}}{_AMOUNT}"
)
WHOLESALE = re.compile(
    rf"\b(?:gros|wholesale)\b\D{{0,30}}\b{_FROM} (?P<count>\d{{1,4}})"
    rf"(?! ?\d) (?!(?:{SIGN})\b)[a-z]{{2}}"
)


def states_one(text: str) -> bool:
    return any(term.search(fold(text)) for term in (FREE_DELIVERY, MINIMUM_ORDER, WHOLESALE))


def stated(
    term: re.Pattern[str], passages: Iterable[Passage]
) -> Iterator[tuple[re.Match[str], str, str]]:
    """Each statement of a term, with its sentence as written and its file."""
    for passage in passages:
        title = (passage.question or passage.heading)[:100]
        for sentence in re.split(r"(?<=[.!?])\s+|\n", passage.text):
            may_state = len(sentence) < 300 and any(map(str.isdigit, sentence))
            if may_state and (found := term.search(fold(f"{title} {sentence}"))):
                yield found, sentence, passage.source
