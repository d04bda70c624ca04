"""The RAG subgraph: `reformuler` → `chercher` → `repondre`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from graphs.context import Context, context_of
from graphs.local import Local
from graphs.marks import is_settled
from graphs.model import Document, Draft, Question
from graphs.state import RagState
from teranga.knowledge.library import Library

Retriever = Callable[[str], Sequence[Document]]
Answerer = Callable[[Question, Sequence[Document]], Draft | str]
RagGraph = CompiledStateGraph[RagState, Context, Any, Any]


@dataclass(frozen=True)
class RagNodes:
    library: Library
    retriever: Retriever
    answerer: Answerer

    def rephrase(self, state: RagState) -> RagState:
        earlier = [
            str(message.text)
            for message in state.get("history", [])
            if message.type == "human" and not is_settled(message)
        ]
        standalone = self.library.current().stand_alone(state["query"], earlier)
        return {"standalone_query": standalone, "logs": ["Requête reformulee"]}

    def search(self, state: RagState) -> RagState:
        documents = self.retriever(state.get("standalone_query") or state["query"])
        return {"documents": list(documents), "logs": ["Recherche effectuee"]}

    def answer(self, state: RagState, runtime: Runtime[Context] | None = None) -> RagState:
        question = Question(
            state["query"],
            state.get("standalone_query") or state["query"],
            state.get("history", []),
            state.get("language") or self.library.current().shop.profile.language,
            context_of(runtime),
        )
        draft = self.answerer(question, state.get("documents", []))
        draft = Draft(draft) if isinstance(draft, str) else draft
        return {"answer": draft.text, "draft": draft, "logs": ["Réponse générée"]}


def build_rag_agent(
    retriever: Retriever | None = None,
    answerer: Answerer | None = None,
    *,
    library: Library | None = None,
) -> RagGraph:
    """By default it searches the example shop and answers with the local model."""
    shop = library or Library.example()
    nodes = RagNodes(
        shop,
        retriever or (lambda query: shop.current().search(query)),
        answerer or Local(shop).answer,
    )
    graph = StateGraph(RagState, context_schema=Context)
    graph.add_node("reformuler", nodes.rephrase)
    graph.add_node("chercher", nodes.search)
    graph.add_node("repondre", nodes.answer)
    graph.add_edge(START, "reformuler")
    graph.add_edge("reformuler", "chercher")
    graph.add_edge("chercher", "repondre")
    graph.add_edge("repondre", END)
    # With no checkpoints, logs and documents cannot pile up from one turn to the next.
    return graph.compile(checkpointer=False, name="rag")
