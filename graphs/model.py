"""The one interface behind which the hosted and the local model stand."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from langchain_core.messages import AnyMessage

from graphs.context import Context
from teranga.domain.messages import Outcome, Route
from teranga.domain.wording import Language
from teranga.knowledge.local.model import Match

Document = Match | str


@dataclass(frozen=True)
class Question:
    text: str
    # The same, with the subject that a follow-up leaves unsaid.
    standalone: str = ""
    history: Sequence[AnyMessage] = ()
    language: Language = "fr"
    context: Context = field(default_factory=Context)


@dataclass(frozen=True)
class Draft:
    """A reply that has not left. With no text, it means that the files do not say."""

    text: str = ""
    sources: Sequence[str] = ()
    outcome: Outcome = "answered"


class Model(Protocol):
    def classify(self, question: Question) -> Route: ...

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft: ...


def as_match(document: Document) -> Match:
    """A retriever of one's own may give plain strings, which are taken at their word."""
    return document if isinstance(document, Match) else Match("", "", "", document, 1.0)
