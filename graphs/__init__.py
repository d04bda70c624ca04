"""The routing graph and its RAG subgraph. They decide; they send nothing and store nothing."""

from graphs.context import Context
from graphs.rag import build_rag_agent
from graphs.routing import build_nodes, build_routing_graph
from graphs.state import RoutingState

__all__ = ["Context", "RoutingState", "build_nodes", "build_rag_agent", "build_routing_graph"]
