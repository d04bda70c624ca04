"""What is known while one message is read, and what has been made of it so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from teranga.domain.basket import Talk
from teranga.domain.moves import Move
from teranga.knowledge.local.lexicon import term, terms
from teranga.knowledge.reader.matching import Found, Matcher
from teranga.knowledge.reader.sentences import Sentence

# More variants than this are never all shown or remembered.
MAX_IDS = 120


@dataclass(frozen=True)
class Judges:
    """What the local model can say of a sentence."""

    # The likely answers of the shop's other files, or "".
    answer_to: Callable[[str], str]
    # Whether it asks for goods, and not for a service or a rule.
    is_shopping: Callable[[str], bool]


@dataclass
class Notes:
    matcher: Matcher
    judges: Judges
    talk: Talk
    has_basket: bool
    sentences: list[Sentence]
    language: str
    goods: list[Found] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    rest: list[str] = field(default_factory=list)
    unexplained: list[str] = field(default_factory=list)

    @property
    def is_buying(self) -> bool:
        return self.has_basket or any(
            m.kind in {"add", "more", "set", "repeat"} for m in self.moves
        )

    @property
    def names_a_place(self) -> bool:
        return any(sentence.places for sentence in self.sentences)

    def has(self, *cues: str) -> bool:
        return any(sentence.has(*cues) for sentence in self.sentences)

    def tells(self, ids: Sequence[str], asked: set[str]) -> bool:
        """Whether these few variants' own facts hold the terms that she asks about."""
        variants = self.matcher.shelves.catalogue.find(ids[:5])
        facts = (" ".join([*v.facts, "prix gros partir" * bool(v.tiers)]) for v in variants)
        return 0 < len(ids) <= 4 and all(asked <= set(terms(told)) for told in facts)

    def is_in_the_files(self, sentence: Sentence) -> bool:
        """Whether the shop's other files answer it, and speak of its unexplained words."""
        left = {term(sentence.plain(position)) for position in sentence.left()}
        return bool(left) and not left.isdisjoint(terms(self.judges.answer_to(sentence.text)))
