"""The one interface behind which the hosted and the local model stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from langchain_core.documents import Document as LangChainDocument
from langchain_core.messages import AIMessage, AnyMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

from graphs.context import Context
from teranga.domain.basket import Basket, Talk
from teranga.domain.messages import Option, Outcome, Route
from teranga.domain.moves import Reading
from teranga.domain.wording import Language
from teranga.knowledge.local.search import Match

Document = Match | str | LangChainDocument
Retriever = Callable[[str], Sequence[Document]] | Runnable[str, Any]
# How many of the documents a hosted model is shown.
MAX_DOCUMENTS = 12
# The id of a document that code has written from the catalogue.
QUOTED = "catalogue"


@dataclass(frozen=True)
class Question:
    text: str
    # The same, with the subject that a follow-up leaves unsaid.
    standalone: str = ""
    history: Sequence[AnyMessage] = ()
    language: Language = "fr"
    context: Context = field(default_factory=Context)
    tools: Sequence[BaseTool] = ()
    # This turn's tool calls and their results, and any draft that the verifier sent back.
    work: Sequence[AnyMessage] = ()
    # What the local reader made of it, and where the sale stands.
    reading: Reading = field(default_factory=Reading)
    talk: Talk = field(default_factory=Talk)
    basket: Basket | None = None
    # The words of the message, product or advert that it refers to.
    subject: str | None = None
    # Searches the files, for a model that answers as it classifies.
    documents: Callable[[], Sequence[Document]] = list


@dataclass(frozen=True)
class Draft:
    """A reply that has not left. With no text, it means that the files do not say."""

    text: str = ""
    sources: Sequence[str] = ()
    outcome: Outcome = "answered"
    options: Sequence[Option] = ()
    # In place of a text: the tools to call first.
    calls: AIMessage | None = None
    # The text is the shop's own, word for word, so there is nothing to verify.
    verbatim: bool = False
    # It answers only some of the message's questions.
    partial: bool = False


@dataclass(frozen=True)
class Heard:
    route: Route
    # With no move, the whole message goes to `answer`.
    reading: Reading = field(default_factory=Reading)
    # The answer, if it came with the route. If it calls tools, the route is still to come.
    draft: Draft | None = None


class Model(Protocol):
    def classify(self, question: Question) -> Heard: ...

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft: ...


def as_match(document: Document) -> Match:
    """What a retriever of one's own gives is taken at its word, the first as the best."""
    if isinstance(document, LangChainDocument):
        source, title = (str(document.metadata.get(name, "")) for name in ("source", "title"))
        return Match("", source, title, document.page_content, 1.0)
    return document if isinstance(document, Match) else Match("", "", "", document, 1.0)
