"""Plays whole conversations as scripted customers, and scores how they end."""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from langchain_core.messages import HumanMessage
from pydantic import BaseModel

from graphs import marks
from graphs.context import Context
from graphs.results import completed
from graphs.routing import RoutingGraph
from teranga.cli.evaluation.scoring import share
from teranga.cli.terminal import indented
from teranga.domain.basket import Basket
from teranga.domain.text import fold

MAX_ANSWERS = 8
_USUAL_ANSWERS = {"payment": "à la livraison", "name": "Awa Diop"}


class Turn(BaseModel):
    say: str
    # Of an inner list, any one will do.
    must: list[str | list[str]] = []
    must_not: list[str] = []

    def is_met_by(self, reply: str) -> bool:
        wanted = ([fact] if isinstance(fact, str) else fact for fact in self.must)
        has_all = all(any(_holds(reply, fact) for fact in facts) for facts in wanted)
        return has_all and not self.is_broken_by(reply)

    def is_broken_by(self, reply: str) -> bool:
        return any(_holds(reply, fact) for fact in self.must_not)


class WantedLine(BaseModel):
    words: list[str] = []
    quantity: float
    unit_price: int


class WantedOrder(BaseModel):
    lines: list[WantedLine]
    delivery_fee: int = 0
    total: int


class Script(BaseModel):
    id: str = ""
    turns: list[Turn]
    # What she says to each thing that the bot may ask for.
    answers: dict[str, str] = {}
    ends: Literal["order", "nothing", "person"] = "nothing"
    order: WantedOrder | None = None


@dataclass
class Played:
    script: Script
    # Each of her messages, and its reply.
    said: list[tuple[str, str]] = field(default_factory=list)
    orders: list[Basket] = field(default_factory=list)
    ticket: bool = False
    cpu_seconds: float = 0

    @property
    def has_the_order(self) -> bool:
        wanted = self.script.order
        if not wanted or len(self.orders) != 1:
            return False
        [order], lines = self.orders, list(self.orders[0].lines)
        for line in wanted.lines:
            same = (
                x for x in lines if (x.quantity, x.unit_price) == (line.quantity, line.unit_price)
            )
            found = next(
                (x for x in same if all(fold(w) in fold(x.name) for w in line.words)), None
            )
            if found is None:
                return False
            lines.remove(found)
        return not lines and (order.delivery_fee or 0, order.total) == (
            wanted.delivery_fee,
            wanted.total,
        )

    @property
    def ends_well(self) -> bool:
        if self.script.ends == "person":
            return self.ticket and not self.orders
        return not self.ticket and (
            self.has_the_order if self.script.ends == "order" else not self.orders
        )

    def turns(self) -> list[tuple[Turn, str]]:
        return [
            (turn, reply) for turn, (_, reply) in zip(self.script.turns, self.said, strict=False)
        ]


def play(graph: RoutingGraph, script: Script) -> Played:
    played, began = Played(script), time.process_time()
    state: dict[str, Any] = {"messages": []}

    def say(text: str) -> str | None:
        kept = {name: state.get(name) for name in ("language", "basket")}
        messages = [*state["messages"], HumanMessage(text)]
        state.update(completed(graph.invoke({"messages": messages, **kept}, context=Context())))
        played.said.append((text, str(state["messages"][-1].text)))
        played.ticket |= state["outcome"] == "escalated"
        if confirmed := (state["sale"] or {}).get("basket"):
            played.orders.append(Basket.model_validate(confirmed))
        return marks.talk(state["messages"][-1:]).asks

    asks = [say(turn.say) for turn in script.turns][-1:] or [None]
    answers = _USUAL_ANSWERS | script.answers if script.answers else {}
    while len(asks) <= MAX_ANSWERS and (answer := answers.get(asks[-1] or "")):
        asks.append(say(answer))
    played.cpu_seconds = time.process_time() - began
    return played


def report(results: list[Played]) -> dict[str, Any]:
    def ending(*ends: str) -> Iterable[Played]:
        return (result for result in results if result.script.ends in ends)

    turns = [pair for result in results for pair in result.turns()]
    misses = [
        r
        for r in results
        if not r.ends_well or not all(turn.is_met_by(reply) for turn, reply in r.turns())
    ]
    messages = sum(len(result.said) for result in results)
    return {
        "conversations": len(results),
        "sold": share(result.ends_well for result in ending("order")),
        "dropped": share(not (r.orders or r.ticket) for r in ending("order", "person")),
        "wrong_orders": share(result.orders and not result.has_the_order for result in results),
        "needless_tickets": share(result.ticket for result in ending("nothing")),
        "right_turns": share(turn.is_met_by(reply) for turn, reply in turns if turn.must),
        "wrong_turns": share(turn.is_broken_by(reply) for turn, reply in turns),
        "cpu_ms_a_turn": round(1000 * sum(r.cpu_seconds for r in results) / max(messages, 1), 1),
        "misses": [{"id": r.script.id, "ends": r.script.ends, "said": r.said} for r in misses],
    }


def miss_as_text(miss: dict[str, Any]) -> str:
    lines = [
        indented(who, text)
        for pair in miss["said"]
        for who, text in zip(("customer", "bot"), pair, strict=True)
    ]
    return "\n".join(
        [indented("miss", f"{miss['id']}, which should end in: {miss['ends']}"), *lines, ""]
    )


def _holds(reply: str, fact: str) -> bool:
    """Whatever the case, the accents and the spaces in a number, which matches only whole."""
    reply, fact = (re.sub(r"(?<=\d)[ .](?=\d{3}(?!\d))", "", fold(text)) for text in (reply, fact))
    before, after = (r"(?<!\d)" * fact[:1].isdigit(), r"(?!\d)" * fact[-1:].isdigit())
    return bool(re.search(before + re.escape(fact) + after, reply))
