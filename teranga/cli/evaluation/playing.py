"""Plays one case as a fresh conversation."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from langchain_core.messages import HumanMessage
from pydantic import BaseModel, ValidationError

from graphs import marks
from graphs.context import Context, Usage
from graphs.results import completed
from graphs.routing import RoutingGraph
from teranga.app.errors import CommandError
from teranga.domain.cases import Case
from teranga.domain.phones import canonical_phone
from teranga.knowledge.reading.decoding import UnreadableError, decode

Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True)
class Played:
    case: Case
    reply: str
    route: str
    outcome: str
    # What each choice of a menu leads to.
    choices: list[str]
    # Any of the conversation's messages went to a person.
    ticket: bool
    cpu_seconds: float
    usage: Usage


def holds_conversations(path: Path) -> bool:
    return b'"turns"' in path.read_bytes().replace(b"\0", b"").lstrip().partition(b"\n")[0]


def read_cases(path: Path, shape: type[Shape]) -> list[Shape]:
    cases = []
    try:
        lines = decode(path.read_bytes()).split("\n")
    except UnreadableError as error:
        raise CommandError(f"{path}: {error}") from None
    for number, line in enumerate(lines, start=1):
        try:
            cases += [shape.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            fault = error.errors()[0]
            where = " ".join(map(str, fault["loc"]))
            raise CommandError(f"{path}, line {number}: {where} {fault['msg']}") from None
    if not cases:
        raise CommandError(f"{path} holds no case")
    return cases


def play(graph: RoutingGraph, case: Case, country: str) -> Played:
    phone, usage = canonical_phone(case.sender or "", country), Usage()

    def say(text: str, before: dict[str, Any]) -> dict[str, Any]:
        messages = [*before.get("messages", []), HumanMessage(text)]
        said = {"messages": messages, **{k: before.get(k) for k in ("language", "basket")}}
        return completed(graph.invoke(said, context=Context(phone=phone, usage=usage)))

    state: dict[str, Any] = {}
    ticket = False
    for text in [*case.history, case.text]:
        began = time.process_time()
        state = say(text, state)
        ticket = ticket or state["outcome"] == "escalated"
    cpu_seconds, reply = time.process_time() - began, state["messages"][-1]
    numbers = range(1, len(marks.options(reply)) + 1)
    choices = [str(say(str(number), state)["messages"][-1].text) for number in numbers]
    return Played(
        case,
        str(reply.text),
        state["categorie"],
        state["outcome"],
        choices,
        ticket,
        cpu_seconds,
        usage,
    )
