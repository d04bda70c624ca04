"""Whether two short texts say the same, by their words alone: the web process has no model."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

from teranga.domain.text import fold, tokens

# The share of words that like texts have in common. A lower one would hide a rare question
# behind a frequent one.
LIKENESS = 2 / 3

_FILLER = """
    a alors au aux avec bjr bonjour bonsoir bsr c ca ce cette d dans de des du en est et il j je l
    la le les ma me merci mes moi mon on peut peux plait pour qu que s salam salut stp svp t un une
    vos votre vous y an are can do does hello hi i in is it my of please thanks the to you your
"""
_FILLER_WORDS = frozenset(_FILLER.split())

_PROPER_NOUN = re.compile(r"(?i:\b(à|a|au|sur|vers|par|avec|to|in|by|with)) ([A-ZÀ-Ý][a-zà-ÿ]{2,})")

T = TypeVar("T")


def telling_words(text: str) -> list[str]:
    return [word for word in tokens(text) if word not in _FILLER_WORDS]


@lru_cache(maxsize=2048)
def stems(text: str) -> frozenset[str]:
    # A word's first letters stand in for its stem, whatever the language.
    words = telling_words(text) or tokens(text) or [text]
    return frozenset(word if word.isdigit() else word.removesuffix("s")[:6] for word in words)


def alike(one: str, other: str) -> bool:
    return overlap(one, other) >= LIKENESS


def overlap(one: str, other: str) -> float:
    ours, theirs = stems(one), stems(other)
    shared = len(ours & theirs)
    return shared / (len(ours) + len(theirs) - shared)


def figures(text: str) -> set[str]:
    return {word for word in tokens(text) if word.isdigit()}


def amounts(text: str) -> set[int]:
    """The figures that may be prices, however their thousands are written."""
    joined = re.sub(r"(?<=\d)[ .,'](?=\d{3}(?!\d))", "", fold(text))
    return {int(figure) for figure in re.findall(r"(?<!\d)\d{3,12}(?!\d)", joined)}


def swaps_a_name(message: str, question: str, context: str = "") -> bool:
    """Whether, where the question names a town or a brand, the message has another word."""
    said, known = tokens(message), stems(f"{question} {context}")
    for before, name in _PROPER_NOUN.findall(question):
        if stems(name).isdisjoint(stems(message)):
            in_its_place = [word for lead, word in pairwise(said) if lead == fold(before)]
            if any(telling_words(word) and stems(word).isdisjoint(known) for word in in_its_place):
                return True
    return False


def grouped(items: Iterable[T], together: Callable[[T, T], bool]) -> list[list[T]]:
    """The largest group first, then in the order given. Each item meets each group's first."""
    groups: list[list[T]] = []
    for item in items:
        if group := next((group for group in groups if together(group[0], item)), None):
            group.append(item)
        else:
            groups.append([item])
    return sorted(groups, key=lambda group: -len(group))
