"""The model that needs no key: it replies in the shop's own words, or not at all."""

from collections.abc import Sequence

from graphs.model import Document, Draft, Question, as_match
from teranga.domain.messages import Route
from teranga.knowledge.library import Library
from teranga.knowledge.local.model import SURE

_SMALL_TALK = {"greeting", "thanks", "goodbye"}


class Local:
    def __init__(self, library: Library) -> None:
        self._library = library

    def classify(self, question: Question) -> Route:
        return self._library.current().route(question.text)

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft:
        model = self._library.current()
        intent, chance = model.intent(question.text)
        if intent in _SMALL_TALK and chance > SURE:
            return Draft(model.shop.profile.say(intent, question.language))
        best = as_match(documents[0]) if documents else None
        if best and best.confidence >= SURE:
            return Draft(best.text, [best.source] if best.source else [])
        return Draft()
