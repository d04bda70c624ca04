"""The shipped router, corrected by what the shop's own files teach."""

from collections import Counter

import numpy as np

from teranga.knowledge.examples import Example
from teranga.knowledge.local.grams import Floats
from teranga.knowledge.local.index import Query
from teranga.knowledge.local.lexicon import standardise
from teranga.knowledge.local.neighbours import BROAD, SHARP, Kernel, influence
from teranga.knowledge.local.trained import ROUTES, Trained
from teranga.knowledge.local.vectors import Vectors

# With this many examples of two routes or more, the shop's idea of those routes takes over.
ENOUGH_OF_A_ROUTE = 15
EQUAL_SAY_AT = 40
_SHIPPED_SAY_LEFT = 0.3
# A missed complaint is the worst mistake, so less than even odds are enough to hand over.
CAUTION = 0.14


class _Lessons:
    """Learns what is left when the shipped router's opinion, weighted by `trust`, is taken off."""

    def __init__(
        self,
        examples: list[Example],
        trained: Trained,
        vectors: Vectors,
        kernel: Kernel,
        trust: float,
    ) -> None:
        self._trained, self._kernel, self._trust = trained, kernel, trust
        # Of two lessons on one text, the later wins.
        routes = {standardise(example.text): example.route for example in examples}
        self._rows, self._vectors = trained.rows(list(routes)), vectors.of(list(routes))
        wanted = np.eye(len(ROUTES))[[ROUTES.index(route) for route in routes.values()]]
        self._left = wanted - trust * trained.routes(self._rows, self._vectors)

    def chances(self, query: Query) -> Floats:
        if not self._left.size:
            return query.routes
        by_grams = self._rows @ self._trained.rows([query.text]).toarray()[0]
        by_meaning = self._vectors @ query.vector
        near, says = influence(self._rows, self._vectors, by_grams, by_meaning, self._kernel)
        return np.asarray(self._trust * query.routes + says @ self._left[near], dtype=np.float32)


class Router:
    """A few corrections change only the messages that resemble them. Many change the whole."""

    def __init__(
        self, questions: list[str], examples: list[Example], trained: Trained, vectors: Vectors
    ) -> None:
        # "Comment me faire rembourser ?" is a question, if the shop's FAQ asks it.
        lessons = [*(Example(question, "simple") for question in questions), *examples]
        self._nearby = _Lessons(lessons, trained, vectors, SHARP, trust=1)
        counts = Counter(example.route for example in examples)
        taught = np.array([counts[route] >= ENOUGH_OF_A_ROUTE for route in ROUTES])
        self._overall = None
        if taught.sum() > 1:
            self._overall = _Lessons(lessons, trained, vectors, BROAD, _SHIPPED_SAY_LEFT)
        say = len(examples) / (len(examples) + EQUAL_SAY_AT) if self._overall else 0
        self._overall_say = taught * say
        # The margins are for not knowing this shop's customers, so they shrink as these are known.
        self._doubt = 1 - say
        self.is_taught = say > 0.8
        self.hand_over_from = 0.46 - CAUTION * self._doubt

    def needs_a_person(self, dispute: float, human: float) -> float:
        return max(dispute, human) + self._doubt * min(dispute, human)

    def chances(self, query: Query) -> Floats:
        """In the order of `ROUTES`."""
        chances = self._nearby.chances(query)
        if self._overall:
            chances = chances + self._overall_say * (self._overall.chances(query) - chances)
        return np.clip(chances, 0, 1)
