"""Runs the graph on a conversation's thread, which is first rebuilt from the transcript."""

import re
from collections.abc import Callable, Sequence
from typing import Any, get_args

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, RemoveMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph.message import REMOVE_ALL_MESSAGES

from graphs import marks
from graphs.context import Context
from graphs.results import blank_turn, completed
from graphs.routing import RoutingGraph
from teranga.domain.basket import QUESTION_SECONDS, Basket, Sale, Talk
from teranga.domain.limits import MAX_TEXT_LENGTH, storable
from teranga.domain.messages import Inbound, Message, list_in, log_name
from teranga.domain.wording import Language
from teranga.store.threads import NO_CHECKPOINT
from worker.commit import Decision
from worker.intake import Situation

_REMEMBERED_LENGTH = 1000
_NEVER_ARRIVED = {"cancelled", "failed"}


def run_graph(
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
        "metadata": {"message_id": messages[-1].id, "trace": log_name(messages[-1].id)},
    }
    # A plain list is replaced by what it is given, where `add_messages` must be told to forget.
    forgets = [RemoveMessage(REMOVE_ALL_MESSAGES)] * hasattr(graph.channels["messages"], "operator")
    basket = situation.basket.model_dump(mode="json") if situation.basket else None
    given = blank_turn() | {
        "messages": [*forgets, *_remembered(situation), _joined(messages)],
        "language": situation.language,
        "basket": basket,
    }
    last: dict[str, Any] = {}
    stream: Any = graph.stream(
        given,
        config,
        context=context,
        stream_mode=["values", "checkpoints", "tasks"] if on_step else ["values", "checkpoints"],
        subgraphs=on_step is not None,
        durability="exit" if graph.checkpointer else None,
    )
    for *namespace, mode, event in stream:
        if mode == "tasks" and on_step and "input" in event:
            on_step(event["name"])
        elif not any(namespace):
            last[mode] = event
    state = completed({"basket": basket, "language": situation.language, **last["values"]})
    saved = last["checkpoints"]["config"]["configurable"] if graph.checkpointer else {}
    reply = state["messages"][-1]
    return Decision(
        reply=storable(str(reply.text))[:MAX_TEXT_LENGTH],
        route=state["categorie"],
        outcome=state["outcome"],
        reason=state["reason"],
        details={
            "sources": state["sources"],
            "options": marks.options(reply),
            "talk": reply.additional_kwargs.get(marks.TALK) or {},
        },
        steps=context.steps.model_copy(update={"logs": state["logs"]}),
        language=state["language"] if state["language"] in get_args(Language) else None,
        proposals=context.proposals,
        chosen=bool(state["choice"]) and state["outcome"] == "answered",
        usage=context.usage,
        checkpoint_id=saved.get("checkpoint_id", NO_CHECKPOINT),
        basket=Basket.model_validate(state["basket"]) if state["basket"] else None,
        sale=Sale.model_validate(state["sale"]) if state["sale"] else None,
    )


def _remembered(situation: Situation) -> list[AnyMessage]:
    def remembered(message: Message) -> AnyMessage:
        kind = HumanMessage if message.author == "customer" else AIMessage
        text = (message.text or f"[{message.kind}]")[:_REMEMBERED_LENGTH]
        facts = {
            marks.SETTLED: message.seq <= situation.settled_seq,
            marks.OPTIONS: message.details.get("options", []),
            marks.TALK: _talk_of(message, situation.arrived_at),
        }
        return kind(text, id=str(message.seq), additional_kwargs=facts)

    return [remembered(past) for past in situation.recent if past.status not in _NEVER_ARRIVED]


def _talk_of(reply: Message, answered_at: float) -> dict[str, Any]:
    """An old question is no longer open, and a yes that crossed the summary does not answer it."""
    if reply.author != "bot" or not reply.details.get("talk"):
        return {}
    talk, age = Talk.model_validate(reply.details["talk"]), answered_at - reply.created_at
    is_unread = talk.asks == "confirm" and (age < 0 or reply.status == "queued")
    talk = talk.closed() if is_unread or age > QUESTION_SECONDS else talk
    return talk.model_dump(mode="json", exclude_defaults=True)


def _joined(messages: Sequence[Inbound]) -> HumanMessage:
    heard = [(message, message.details.get("transcript")) for message in messages]
    said = (m.text for m, how in heard if how != "doubtful" and "opens" not in m.details)
    text = "\n".join(filter(None, said))
    cart = (line for message in messages for line in list_in(message.details, "cart"))
    facts = {
        marks.ATTACHED: [m.kind for m, how in heard if m.kind != "text" and how != "sure"],
        marks.TAPPED: messages[0].details.get("choice") if len(messages) == 1 else None,
        marks.CART: [(line["reference"], line["quantity"]) for line in cart],
        marks.SUBJECT: next(filter(None, map(_subject, reversed(messages))), None),
        marks.PIN: next((_pin(m) for m in reversed(messages) if m.kind == "location"), ""),
    }
    return HumanMessage(text[: 4 * _REMEMBERED_LENGTH], additional_kwargs=facts)


def _subject(message: Inbound) -> marks.Subject | None:
    details = message.details
    if not details.keys() & {"product", "quoted", "advert", "link"}:
        return None
    text = details.get("product_name") or details.get("quoted") or details.get("advert", "")
    return {
        "text": text[:_REMEMBERED_LENGTH],
        "reference": details.get("product", ""),
        "about": list_in(details, "quoted_about"),
    }


def _pin(message: Inbound) -> str:
    """Word a location as an address that a driver can open."""
    details = message.details
    parts = [details[key][:100] for key in ("name", "address") if key in details]
    if {"latitude", "longitude"} <= details.keys():
        point = re.sub(r"[^\d,.-]", "", f"{details['latitude'][:12]},{details['longitude'][:12]}")
        parts.append(f"https://maps.google.com/?q={point}")
    return ", ".join(parts)
