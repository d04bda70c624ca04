"""What flows through the two graphs."""

import operator
from typing import Annotated, TypedDict

from langchain_core.messages import AnyMessage
from langgraph.graph import MessagesState

from graphs.model import Document, Draft
from teranga.domain.messages import Outcome, Route
from teranga.domain.tickets import Reason
from teranga.domain.wording import Language

# How many messages a thread remembers. The transcript keeps them all.
WINDOW = 12


class RoutingState(MessagesState, total=False):
    """All but `messages` and `language` describe the current turn, and `classer` resets them."""

    categorie: Route
    logs: list[str]
    language: Language
    outcome: Outcome | None
    # Why a person is needed, once a node knows that one is.
    reason: Reason | None
    sources: list[str]
    # The entries that the customer picked from a menu.
    choice: str | None
    # An answer to part of the message, to be sent with the handover of the rest.
    partial_answer: str


class RagState(TypedDict, total=False):
    query: str
    logs: Annotated[list[str], operator.add]
    documents: Annotated[list[Document], operator.add]
    answer: str
    history: list[AnyMessage]
    language: Language
    standalone_query: str
    draft: Draft
    work: Annotated[list[AnyMessage], operator.add]
    rejections: int
