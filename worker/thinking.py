"""Runs the routing graph on a customer's thread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, RemoveMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph.message import REMOVE_ALL_MESSAGES

from graphs import marks
from graphs.context import Context, Usage
from graphs.routing import RoutingGraph
from teranga.domain.approvals import Action
from teranga.domain.messages import Inbound, Message, Outcome, Route
from teranga.domain.tickets import Reason
from teranga.domain.wording import Language
from teranga.store.threads import NO_CHECKPOINT
from worker.situation import Situation

_REMEMBERED_LENGTH = 1000
_NEVER_ARRIVED = {"cancelled", "failed"}


@dataclass(frozen=True)
class Decision:
    """What a turn is about to commit. With no `reply` the bot says nothing."""

    reply: str | None = None
    route: Route | None = None
    outcome: Outcome | None = None
    # Set when the conversation goes to a person.
    reason: Reason | None = None
    details: dict[str, Any] = field(default_factory=dict)
    language: Language | None = None
    checkpoint_id: str | None = None
    proposals: Sequence[tuple[Action, dict[str, str]]] = ()
    # The reply is what the customer picked from a menu.
    chosen: bool = False
    usage: Usage = field(default_factory=Usage)

    @property
    def recorded(self) -> dict[str, Any]:
        """What the transcript keeps beside the reply's text."""
        return {"route": self.route, "outcome": self.outcome, "details": self.details}


def think(
    graph: RoutingGraph,
    situation: Situation,
    messages: Sequence[Inbound],
    context: Context,
    on_step: Callable[[str], None] | None = None,
) -> Decision:
    conversation = situation.conversation
    committed = conversation.checkpoint_id if conversation else None
    config: RunnableConfig = {
        "configurable": {
            "thread_id": situation.address.key,
            "checkpoint_id": committed or NO_CHECKPOINT,
        },
        "recursion_limit": 25,
    }
    # The transcript is the record, so the thread is first made to say what it says.
    thread = [RemoveMessage(REMOVE_ALL_MESSAGES), *_remembered(situation), _joined(messages)]
    last: Any = None
    stream: Any = graph.stream(
        {"messages": thread, "language": conversation.language if conversation else None},
        config,
        context=context,
        stream_mode=["checkpoints", "tasks"] if on_step else ["checkpoints"],
        subgraphs=on_step is not None,
        durability="exit",
    )
    for *namespace, mode, event in stream:
        if mode == "checkpoints" and not any(namespace):
            last = event
        elif mode == "tasks" and on_step and "input" in event:
            on_step(event["name"])
    state = last["values"]
    return Decision(
        reply=str(state["messages"][-1].text),
        route=state["categorie"],
        outcome=state["outcome"],
        reason=state["reason"],
        details={
            "sources": state["sources"],
            "logs": state["logs"],
            "options": marks.options(state["messages"][-1]),
        },
        language=state["language"],
        proposals=context.proposals,
        chosen=bool(state["choice"]) and state["outcome"] == "answered",
        usage=context.usage,
        checkpoint_id=last["config"]["configurable"]["checkpoint_id"],
    )


def _remembered(situation: Situation) -> list[AnyMessage]:
    def remembered(message: Message) -> AnyMessage:
        kind = HumanMessage if message.author == "customer" else AIMessage
        text = (message.text or f"[{message.kind}]")[:_REMEMBERED_LENGTH]
        settled = message.seq <= situation.settled_seq
        facts = {marks.SETTLED: settled, marks.OPTIONS: message.details.get("options", [])}
        return kind(text, id=str(message.seq), additional_kwargs=facts)

    return [remembered(past) for past in situation.recent if past.status not in _NEVER_ARRIVED]


def _joined(messages: Sequence[Inbound]) -> HumanMessage:
    heard = [(message, message.details.get("transcript")) for message in messages]
    text = "\n".join(message.text for message, how in heard if message.text and how != "doubtful")
    attached = [message.kind for message, how in heard if message.kind != "text" and how != "sure"]
    tapped = messages[0].details.get("choice") if len(messages) == 1 else None
    facts = {marks.ATTACHED: attached, marks.TAPPED: tapped}
    return HumanMessage(text[: 4 * _REMEMBERED_LENGTH], additional_kwargs=facts)
