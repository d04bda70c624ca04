"""Reads the state in which a run ends. A shop's own graph may leave most of it unset."""

import re
from collections.abc import Mapping
from typing import Any, get_args

from langchain_core.messages import convert_to_messages

from teranga.domain.limits import storable
from teranga.domain.messages import Outcome
from teranga.domain.tickets import Reason


class NoReplyError(Exception):
    def __init__(self) -> None:
        super().__init__("the graph ended, or was interrupted, with no reply as its last message")


def blank_turn() -> dict[str, Any]:
    """What describes one turn alone. Left in the thread, a `sale` would be made again."""
    unset = dict.fromkeys(("categorie", "outcome", "reason", "choice", "talk", "sale"))
    return unset | {"sources": [], "logs": [], "partial_answer": "", "question": "", "rest": ""}


def completed(state: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in what the graph left unsaid. The routes `dispute` and `human` always open a ticket."""
    state = blank_turn() | dict(state)
    messages = convert_to_messages(state.get("messages") or [])
    if not (messages and messages[-1].type == "ai" and messages[-1].text.strip()):
        raise NoReplyError
    route = re.sub(r"\s+", "_", storable(str(state["categorie"] or "simple")))[:40]
    reason, outcome = state["reason"], state["outcome"]
    if reason not in get_args(Reason):
        needs_a_person = reason or outcome == "escalated" or route == "human"
        reason = "dispute" if route == "dispute" else "human" if needs_a_person else None
    if outcome not in get_args(Outcome):
        outcome = "escalated" if reason else "declined" if route == "off_topic" else "answered"
    lists = {name: [str(item) for item in state[name] or []][-20:] for name in ("sources", "logs")}
    return (
        state
        | lists
        | {"messages": messages, "categorie": route, "reason": reason, "outcome": outcome}
    )
