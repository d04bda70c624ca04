"""The routing graph and its RAG subgraph. They decide; they send nothing and store nothing."""

from graphs.rag import build_rag_agent
from graphs.routing import build_routing_graph

__all__ = ["build_rag_agent", "build_routing_graph"]
