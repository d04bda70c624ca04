"""What the graph asks of the local model."""

from functools import lru_cache

from teranga.domain.messages import Route
from teranga.domain.text import tokens
from teranga.knowledge.local import parts
from teranga.knowledge.local.corrections import Corrections
from teranga.knowledge.local.entries import entries_of
from teranga.knowledge.local.follow_ups import (
    has_subject,
    is_elliptical,
    names_something_new,
    stand_alone,
)
from teranga.knowledge.local.index import Index
from teranga.knowledge.local.lexicon import term
from teranga.knowledge.local.router import Router
from teranga.knowledge.local.search import SURE, Match, Search
from teranga.knowledge.local.shortlist import shortlist
from teranga.knowledge.local.trained import ROUTES, Trained, shipped
from teranga.knowledge.local.vectors import Vectors
from teranga.knowledge.reader.notes import Judges
from teranga.knowledge.reader.reader import Reader
from teranga.knowledge.reader.shelves import Shelves
from teranga.knowledge.shop import Shop

ONE_SENTENCE_FROM = 0.8
BEYOND_DOUBT = 0.9
DECLINE_FROM = 0.6
_FAINT = 0.03
# A term that weighs less is one that customers use of anything: "payer", "demain".
_GENERIC = 0.35
_SHOPPING = ("price", "stock", "how_to_order")


class LocalModel:
    """Built for one state of the shop's files, and never changed after."""

    def __init__(self, shop: Shop, vectors: Vectors, trained: Trained | None = None) -> None:
        self.shop = shop
        self.has_encoder = vectors.encoder is not None
        trained = trained or shipped(encoder=self.has_encoder)
        misled = (question for question, _ in shop.mistakes)
        shelves = Shelves(shop.catalogue, shop.profile.language)
        self.corrections = Corrections(shop, shelves)
        self.is_mistake = self.corrections.is_mistake
        self.index = Index(entries_of(self.corrections.passages), trained, vectors, misled)
        asked = [passage.question for passage in shop.passages if passage.question]
        self._router = Router(asked, shop.examples, trained, vectors)
        self._taught = {tuple(tokens(example.text)): example.route for example in shop.examples}
        # Routing and answering read the same message, one after the other.
        self._read = lru_cache(maxsize=128)(self.index.read)
        self._search = Search(self.index, self._read)
        judges = Judges(self._sure_answer, self._is_shopping)
        self.reader = Reader(shelves, self._is_generic, judges)
        self.is_well_known = self._search.is_well_known
        self.search = lru_cache(maxsize=128)(self._matches)

    def route(self, message: str) -> Route:
        chance, sentences = self._chances(message), parts.sentences(message)
        weighed = [(message, chance, self._router.hand_over_from)]
        # A complaint must not drown in the questions around it.
        if len(sentences) > 1 and not self._router.is_taught:
            weighed += [(s.text, self._chances(s.text), ONE_SENTENCE_FROM) for s in sentences]
        for text, chances, threshold in weighed:
            needs_a_person = self._router.needs_a_person(chances["dispute"], chances["human"])
            if needs_a_person >= threshold and (
                needs_a_person >= BEYOND_DOUBT or not self.is_well_known(text)
            ):
                return "dispute" if chances["dispute"] >= chances["human"] else "human"
        if chance["off_topic"] < DECLINE_FROM:
            return "simple"
        near = any(match.confidence >= SURE / 2 for match in self.search(message))
        return "simple" if near else "off_topic"

    def may_need_a_person(self, message: str) -> bool:
        """Whether it comes near enough to a complaint that a menu would be the wrong reply."""
        return self._for_a_person(message) >= self._router.hand_over_from / 2

    def is_alarmed_by(self, message: str) -> bool:
        """Whether it needs a person beyond doubt."""
        return self._for_a_person(message) >= BEYOND_DOUBT

    def intents(self, message: str) -> dict[str, float]:
        """The chance of each shipped intent, such as "greeting" or "order_status"."""
        names = (name.partition("/")[2] for name in self.index.trained.intent_names)
        return dict(zip(names, self._read(message).intents.tolist(), strict=True))

    def stand_alone(self, message: str, earlier: list[str]) -> str:
        """Add to a follow-up the subject that it leaves unsaid."""
        if not earlier:
            return message
        carried = stand_alone(self.index, message, earlier)
        if carried != message or names_something_new(self.index, message):
            return carried
        # "Sur quel numéro ?" finds nothing alone, and is clear after the question before it.
        alone = self.search(message)
        if not alone or alone[0].confidence >= SURE:
            return message
        joined = f"{earlier[-1].rstrip('?!. ')} {message}".replace("\n", " ")[-300:]
        together = self.search(joined)[0]
        echoed = any(m.id == together.id and m.confidence >= _FAINT for m in alone)
        return (
            joined
            if together.confidence >= SURE and (echoed or is_elliptical(self.index, message))
            else message
        )

    def shortlist(self, message: str, count: int) -> list[Match]:
        found = shortlist(self.index, self._read, message, count)
        return [match for match in found if not self.is_mistake(message, match.text)]

    def taught_route(self, message: str) -> Route | None:
        """The route that the shop has given to these very words. It binds a hosted model too."""
        return self._taught.get(tuple(tokens(message))) if self._taught else None

    def has_subject(self, message: str) -> bool:
        return has_subject(self.index, message)

    def chosen(self, ids: str) -> Match | None:
        """What a menu's choice says now, or None if it has left the files."""
        return self._search.by_ids(ids)

    def _matches(self, message: str) -> tuple[Match, ...]:
        found = self._search.matches(message)
        return tuple(match for match in found if not self.is_mistake(message, match.text))

    def _is_generic(self, word: str) -> bool:
        return self.index.weight(term(word)) <= _GENERIC

    def _sure_answer(self, text: str) -> str:
        sure = [match for match in self.search(text.strip()) if match.confidence >= 0.6 * SURE]
        return "\n".join(f"{match.title}\n{match.text}" for match in sure[:2])

    def _is_shopping(self, text: str) -> bool:
        intents = self.intents(text.strip())
        return max(chance for name, chance in intents.items() if name not in _SHOPPING) < 0.4

    def _for_a_person(self, message: str) -> float:
        chances = self._chances(message)
        return chances["dispute"] + chances["human"]

    def _chances(self, message: str) -> dict[Route, float]:
        chances = self._router.chances(self._read(message))
        return dict(zip(ROUTES, chances.tolist(), strict=True))
