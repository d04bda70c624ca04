"""The routing graph: `classer` → `vendre` | `repondre` | `escalader` | `hors_sujet`."""

from collections.abc import Sequence
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from graphs.context import Context
from graphs.kit import default_kit
from graphs.local import Local
from graphs.model import MAX_DOCUMENTS, Document, Model, Retriever
from graphs.nodes import Nodes, after_answering, after_classifying, after_selling
from graphs.ordering import build_ordering_graph
from graphs.rag import build_rag_nodes, compile_rag
from graphs.state import RoutingState
from graphs.tools import Toolbox
from teranga.knowledge.library import Library

RoutingGraph = CompiledStateGraph[RoutingState, Context, Any, Any]


def build_routing_graph(
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    interrupt_before: list[str] | None = None,
    *,
    library: Library | None = None,
    model: Model | None = None,
    toolbox: Toolbox | None = None,
    retriever: Retriever | None = None,
) -> RoutingGraph:
    """By default it serves the example shop with the local model."""
    nodes = build_nodes(library=library, model=model, toolbox=toolbox, retriever=retriever)
    graph = StateGraph(RoutingState, context_schema=Context)
    graph.add_node("classer", nodes.classify)
    graph.add_node("vendre", nodes.sell)
    graph.add_node("repondre", nodes.answer)
    graph.add_node("escalader", nodes.escalate)
    graph.add_node("hors_sujet", nodes.decline)
    graph.add_edge(START, "classer")
    graph.add_conditional_edges("classer", after_classifying)
    graph.add_conditional_edges("vendre", after_selling)
    graph.add_conditional_edges("repondre", after_answering)
    graph.add_edge("escalader", END)
    graph.add_edge("hors_sujet", END)
    return graph.compile(checkpointer, interrupt_before=interrupt_before, name="teranga")


def build_nodes(
    *,
    library: Library | None = None,
    model: Model | None = None,
    toolbox: Toolbox | None = None,
    retriever: Retriever | None = None,
) -> Nodes:
    """The routing graph's nodes. In a `TERANGA_GRAPH` factory they serve the configured shop."""
    kit = default_kit()
    shop = library or kit.library or Library.example()
    model = model or kit.model or Local(shop)

    def shortlist(query: str) -> Sequence[Document]:
        current = shop.current()
        found = current.shortlist(query, MAX_DOCUMENTS)
        return [match for match in found if not current.shop.is_withheld(match.source)]

    own = retriever or kit.retriever
    retriever = own or (None if isinstance(model, Local) else shortlist)
    rag, ordering = (
        build_rag_nodes(retriever, model.answer, shop, toolbox),
        build_ordering_graph(shop),
    )
    return Nodes(shop, model, rag, compile_rag(rag), ordering, has_own_retriever=own is not None)
