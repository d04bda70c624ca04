"""The questions that the bot could not answer, with like ones put together."""

from dataclasses import dataclass, field

from teranga.domain.text import tokens
from teranga.store.figures import Question

# Grouping compares each question with each group, so only the latest are read.
MAX_QUESTIONS = 1000
MAX_LENGTH = 240
# The share of words that like questions have in common. A lower one would hide a rare question
# behind a frequent one.
LIKENESS = 2 / 3

_FILLER = """
    a alors au aux avec bjr bonjour bonsoir bsr c ce cette d dans de des du en est et il j je l la
    le les ma me merci mes moi mon on peut peux plait pour qu que s salam salut stp svp t un une vos
    votre vous y an are can do does hello hi i in is it my of please thanks the to you your
"""
_FILLER_WORDS = frozenset(_FILLER.split())


@dataclass
class Group:
    words: frozenset[str]
    # Latest first.
    questions: list[Question] = field(default_factory=list)


def grouped(questions: list[Question]) -> list[Group]:
    """The most asked first, then in the order given."""
    groups: list[Group] = []
    for question in questions:
        words = _words(question.text)
        group = next((group for group in groups if _alike(words, group.words)), None)
        if group is None:
            groups.append(group := Group(words))
        group.questions.append(question)
    return sorted(groups, key=lambda group: -len(group.questions))


def _words(text: str) -> frozenset[str]:
    every = tokens(text)
    telling = [word for word in every if word not in _FILLER_WORDS] or every or [text]
    # A word's first letters stand in for its stem, whatever the language.
    return frozenset(word if word.isdigit() else word.removesuffix("s")[:6] for word in telling)


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return shared >= LIKENESS * (len(one) + len(other) - shared)
