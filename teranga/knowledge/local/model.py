"""What the graph asks of the local model."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from teranga.domain.messages import Route
from teranga.knowledge.local.candidates import candidates
from teranga.knowledge.local.entries import entries_of
from teranga.knowledge.local.follow_ups import stand_alone
from teranga.knowledge.local.index import Index
from teranga.knowledge.local.trained import ROUTES, Trained, shipped
from teranga.knowledge.local.vectors import Vectors
from teranga.knowledge.shop import Shop

SURE = 0.5
# A missed complaint is the worst mistake, and a rebuffed customer the next.
HAND_OVER_FROM = 0.45
DECLINE_FROM = 0.6


@dataclass(frozen=True)
class Match:
    """Something that the shop's files say, and how likely it is to answer the question."""

    id: str
    source: str
    title: str
    text: str
    confidence: float


class LocalModel:
    """Built for one state of the shop's files, and never changed after."""

    def __init__(self, shop: Shop, vectors: Vectors, trained: Trained | None = None) -> None:
        self.shop = shop
        self.has_encoder = vectors.encoder is not None
        trained = trained or shipped(encoder=self.has_encoder)
        self.index = Index(entries_of(shop.passages), trained, vectors)
        # Routing and answering read the same message, one after the other.
        self._read = lru_cache(maxsize=256)(self.index.read)
        self.search = lru_cache(maxsize=256)(self._search)

    def route(self, message: str) -> Route:
        chance = dict(zip(ROUTES, self._read(message).routes.tolist(), strict=True))
        if chance["dispute"] + chance["human"] >= HAND_OVER_FROM:
            return "dispute" if chance["dispute"] >= chance["human"] else "human"
        answerable = any(match.confidence >= SURE for match in self.search(message))
        return "off_topic" if chance["off_topic"] >= DECLINE_FROM and not answerable else "simple"

    def intent(self, message: str) -> tuple[str, float]:
        """The likeliest of the shipped intents, such as "greeting", and its probability."""
        chances = self._read(message).intents
        name = self.index.trained.intent_names[int(chances.argmax())]
        return name.partition("/")[2], float(chances.max())

    def stand_alone(self, message: str, earlier: list[str]) -> str:
        """Add to a follow-up the subject that it leaves unsaid."""
        return stand_alone(self.index, message, earlier)

    def _search(self, message: str) -> tuple[Match, ...]:
        if not self.index.entries:
            return ()
        found = candidates(self.index, self._read(message))
        confidences = np.maximum(self.index.trained.ranker(found.features), 0.9 * found.spelled_out)
        matches = map(self._match, found.groups, confidences.tolist())
        return tuple(sorted(matches, key=lambda match: -match.confidence))

    def _match(self, group: list[int], confidence: float) -> Match:
        first = self.index.entries[group[0]]
        text = "\n\n".join(self.index.entries[position].text for position in sorted(group))
        return Match(first.id, first.source, first.title, text, confidence)
