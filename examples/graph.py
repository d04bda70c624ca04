"""A routing graph of the shop's own: wholesalers get a route, and the rest is Teranga's.

Put it in the shop folder as `wholesale.py`, and set TERANGA_GRAPH=wholesale:build.
"""

from graphs import Context, RoutingState, build_nodes
from graphs.nodes import after_answering, after_classifying, after_selling
from langchain_core.messages import AIMessage
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime


def sort(state: RoutingState, runtime: Runtime[Context]) -> str:
    is_known = runtime.context.metadata.get("tier") == "wholesale"
    return (
        "grossiste" if is_known or "grossiste" in state["messages"][-1].text.lower() else "classer"
    )


def welcome_wholesaler(_state: RoutingState) -> dict:
    reply = AIMessage("Notre responsable des ventes en gros vous répond aujourd'hui.")
    return {"messages": [reply], "categorie": "wholesale", "outcome": "escalated"}


def build(checkpointer):
    nodes = build_nodes()  # on this shop's files, model and tools
    graph = StateGraph(RoutingState, context_schema=Context)
    graph.add_node("grossiste", welcome_wholesaler)
    graph.add_node("classer", nodes.classify)
    graph.add_node("vendre", nodes.sell)
    graph.add_node("repondre", nodes.answer)
    graph.add_node("escalader", nodes.escalate)
    graph.add_node("hors_sujet", nodes.decline)
    graph.add_conditional_edges(START, sort, ["grossiste", "classer"])
    graph.add_conditional_edges("classer", after_classifying)
    graph.add_conditional_edges("vendre", after_selling)
    graph.add_conditional_edges("repondre", after_answering)
    return graph.compile(checkpointer)
