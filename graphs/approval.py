"""The approval graph: `attendre` → `executer` | `refuser`.

Each approval has a thread of its own, so the customer's next message neither cancels it nor waits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from teranga.domain.approvals import Action, Result


class ApprovalState(TypedDict, total=False):
    action: Action
    args: dict[str, Any]
    accepted: bool
    result: Result


@dataclass(frozen=True)
class Performer:
    # It may be called twice for one approval, and must then act once.
    perform: Callable[[dict[str, Any]], Result]


ApprovalGraph = CompiledStateGraph[ApprovalState, Performer, Any, Any]


def wait(state: ApprovalState) -> ApprovalState:
    """Resumed with `{"accepted": bool, "args": …}`. It runs again then, so it does nothing else."""
    decision = interrupt({"action": state["action"], "args": state["args"]})
    return {"accepted": decision["accepted"], "args": decision["args"]}


def execute(state: ApprovalState, runtime: Runtime[Performer]) -> ApprovalState:
    return {"result": runtime.context.perform(state["args"])}


def refuse(state: ApprovalState) -> ApprovalState:  # noqa: ARG001
    return {"result": "dropped"}


def after_waiting(state: ApprovalState) -> Literal["executer", "refuser"]:
    return "executer" if state["accepted"] else "refuser"


def build_approval_graph(checkpointer: BaseCheckpointSaver[Any]) -> ApprovalGraph:
    graph = StateGraph(ApprovalState, context_schema=Performer)
    graph.add_node("attendre", wait)
    graph.add_node("executer", execute)
    graph.add_node("refuser", refuse)
    graph.add_edge(START, "attendre")
    graph.add_conditional_edges("attendre", after_waiting)
    return graph.compile(checkpointer, name="approval")
