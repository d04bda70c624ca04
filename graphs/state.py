"""What flows through the two graphs."""

import operator
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AnyMessage
from langgraph.channels import UntrackedValue
from langgraph.graph import MessagesState

from graphs.model import Document, Draft
from teranga.domain.messages import Outcome
from teranga.domain.tickets import Reason
from teranga.domain.wording import Language

# How many messages a thread remembers. The transcript keeps them all.
WINDOW = 12


class RagState(TypedDict, total=False):
    query: str
    logs: Annotated[list[str], operator.add]
    documents: Annotated[list[Document], operator.add]
    answer: str
    history: list[AnyMessage]
    # The words of what the query refers to, if it refers to anything.
    subject: str | None
    language: Language
    standalone_query: str
    # The catalogue's answers. When they are not given, the query is read for them.
    quoted: list[Document]
    # Given with the documents that it was written from, it is checked ahead of the graph.
    first_draft: Draft
    draft: Draft
    work: Annotated[list[AnyMessage], operator.add]
    rejections: int


class RoutingState(MessagesState, total=False):
    """All but `messages`, `language` and `basket` describe this turn: `classer` resets them."""

    # A `Route`, or any name of the shop's own.
    categorie: str
    logs: list[str]
    language: Language
    outcome: Outcome | None
    # Why a person is needed, once a node knows that one is.
    reason: Reason | None
    sources: list[str]
    # The entries that the customer picked from a menu.
    choice: str | None
    # An answer to part of the message, to be sent before the answer or handover of the rest.
    partial_answer: str
    # Each of these is plain JSON, so that any checkpointer can keep it.
    basket: dict[str, Any] | None
    moves: list[dict[str, Any]]
    # The part of the message that the moves leave to `repondre`.
    rest: str
    # The catalogue's own answers, for a hosted model that is left to word them.
    quoted: list[dict[str, Any]]
    # The question that ends the reply, and what is saved with it.
    question: str
    talk: dict[str, Any] | None
    # What must be done to an order when the turn is committed.
    sale: dict[str, Any] | None
    # The search, the tools and the draft that came with the route. No checkpoint keeps them.
    drafted: Annotated[RagState | None, UntrackedValue]
