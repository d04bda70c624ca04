"""The selling subgraph: `appliquer` the customer's moves, then `conclure` or `demander`."""

import re
import time
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from graphs import steps
from graphs.answers import Answer
from graphs.clerk import Clerk
from graphs.context import Context, context_of
from teranga.domain.basket import Basket, Sale, Talk
from teranga.domain.catalogue import Quote
from teranga.domain.moves import Move
from teranga.domain.orders import OPEN, UNNUMBERED
from teranga.domain.quoting import Quoting
from teranga.domain.wording import Language
from teranga.knowledge.library import Library

# After this many messages in a row that are not understood, a person gets the basket.
MAX_FAILURES = 2
_BUYING = {"add", "more", "set", "repeat"}


class OrderingState(TypedDict, total=False):
    text: str
    moves: list[Move]
    rest: str
    language: Language
    basket: Basket | None
    talk: Talk
    clerk: Clerk
    quote: Quote
    wants: bool
    # What is said before the answer to `rest`, and the question that follows it.
    said: list[str]
    question: str
    sale: Sale
    hands_over: bool


OrderingGraph = CompiledStateGraph[OrderingState, Context, Any, Any]


@dataclass(frozen=True)
class OrderingNodes:
    library: Library

    def apply(self, state: OrderingState, runtime: Runtime[Context] | None = None) -> OrderingState:
        shop, context, moves = self.library.current().shop, context_of(runtime), state["moves"]
        kinds, before = {move.kind for move in moves}, state["talk"]
        basket = state.get("basket")
        basket = basket.model_copy(deep=True) if basket else _reopened(context, moves, before)
        clerk = Clerk(shop, Quoting(shop.profile, state["language"]), context, basket, before)
        wants = bool(kinds & _BUYING) or any(m.kind == "unlisted" and m.quantity for m in moves)
        if wants and not shop.profile.take_orders:
            clerk.needs_a_person = True
        clerk.apply(moves)
        if "confirm" in kinds and before.asks == "place" and (last := steps.last_delivery(clerk)):
            clerk.use_address_of(last)
        if basket.wishes and not (basket.place or basket.picks_up or state.get("basket")):
            basket.place = clerk.talk.place  # she has asked about it, and the summary will show it
        return {"clerk": clerk, "quote": steps.priced(clerk), "wants": wants}

    def conclude(self, state: OrderingState) -> OrderingState:
        """Place the order that she has confirmed, or drop what she has cancelled."""
        clerk, say = state["clerk"], state["clerk"].say
        basket, [last] = clerk.basket, [m for m in state["moves"] if m.kind in _ENDING][-1:]
        clerk.talk.topic, clerk.talk.about = (
            last.kind,
            clerk.talk.about if last.kind == "later" else [],
        )
        if last.kind == "later":
            return {"said": [say("basket_kept" if basket.wishes else "goodbye")], "basket": basket}
        if last.kind == "cancel":
            return self._cancel(state, is_explicit=bool(last.text))
        if not basket.wishes:
            placed = clerk.context.orders() if clerk.before.topic == "ordered" else []
            said = say("order_already", reference=placed[0].reference) if placed else say("goodbye")
            clerk.talk.topic, clerk.talk.about = clerk.before.topic, clerk.before.about
            return {"said": [said]}
        changed = clerk.order(basket.changes)
        changed = changed if changed and changed.status in OPEN else None
        sale = Sale(basket=basket, order=changed.id if changed else None)
        if changed and not changed.is_hers_to_change:
            return _propose(clerk, sale, steps.terms(clerk, state["quote"]))
        variants = clerk.catalogue.find(line.variant for line in basket.lines)
        sale.limits = [limit for variant in variants if (limit := clerk.stock.limit(variant))]
        clerk.talk.topic, clerk.talk.place = "ordered", None
        return {
            "said": [say("order_placed", reference=UNNUMBERED, amount=say.money(basket.total))],
            "sale": sale,
            "basket": None,
        }

    def _cancel(self, state: OrderingState, *, is_explicit: bool) -> OrderingState:
        """With no basket, only a plain "annuler" touches an order."""
        clerk, say = state["clerk"], state["clerk"].say
        named = set(re.findall(r"\d+", state["text"]))
        orders = [order for order in clerk.context.orders() if order.status in OPEN]
        orders = [order for order in orders if not named or str(order.id) in named]
        if state.get("basket") or not is_explicit or (clerk.before.asks and not orders):
            return {"said": [say("basket_dropped")], "basket": None}
        if not orders:
            return {"rest": state["text"]}
        if len(orders) > 1 and clerk.before.topic != "ordered":
            return {"said": [say("which_order", references=", ".join(o.reference for o in orders))]}
        if not orders[0].is_hers_to_change:
            return _propose(clerk, Sale(order=orders[0].id), say("cancellation"))
        line = say("order", reference=orders[0].reference, status=say("order_cancelled"))
        return {"said": [f"{line}."], "sale": Sale(order=orders[0].id)}

    def ask(self, state: OrderingState) -> OrderingState:
        """Say what was understood, and ask for the next thing that is missing."""
        clerk, quote = state["clerk"], state["quote"]
        basket, talk, say = clerk.basket, clerk.talk, clerk.say
        is_ordering = bool(basket.wishes) or state["wants"] or not (clerk.said or state["rest"])
        if basket.place and not basket.wishes:
            clerk.said.append(say.delivery(clerk.catalogue.by_place[basket.place], basket.place))
        if clerk.needs_a_person:
            return {"said": clerk.said, "basket": basket, "hands_over": True}
        if not basket.wishes and ((clerk.answer and clerk.answer.asks) or not is_ordering):
            return {"said": clerk.said, "basket": basket, "question": _invitation(clerk)}
        step, kinds = steps.next_step(clerk, quote), {move.kind for move in state["moves"]}
        if "deny" in kinds and step.asks == "confirm":
            step = steps.Step("product", say("what_to_change"))
        before = state.get("basket") or Basket()
        is_stuck = basket.model_dump(exclude={"note"}) == before.model_dump(exclude={"note"})
        was_asked = clerk.before.asks == step.asks or "deny" in kinds
        is_aside = (
            bool(state["rest"])
            or "total" in kinds
            or (clerk.answer and not state["wants"])
            or "delivery" in kinds
        )
        if is_stuck and was_asked and not is_aside and basket.note == before.note:
            talk.failures = clerk.before.failures + 1
            clerk.said = clerk.said or ([] if kinds - {"place"} else [say("not_understood")])
        if talk.failures >= MAX_FAILURES:
            return {"said": [], "basket": basket, "hands_over": True}
        talk.asks, talk.shown = step.asks, steps.digest(clerk) if step.asks == "confirm" else ""
        said = [*_noted(state, step), *clerk.said]
        return {"said": said, "basket": basket, "question": step.text}


_ENDING = {"confirm", "deny", "cancel", "later"}


def after_applying(state: OrderingState) -> Literal["conclure", "demander"]:
    clerk, kinds = state["clerk"], {move.kind for move in state["moves"]}
    if kinds & {"cancel", "later"} or (
        kinds & _ENDING and not state.get("basket") and not clerk.basket.wishes
    ):
        return "conclure"
    # What she says yes to is the summary that she was shown, at the prices of that moment.
    is_as_shown = clerk.before.asks == "confirm" and clerk.before.shown == steps.digest(clerk)
    is_whole = len(clerk.basket.lines) == len(clerk.basket.wishes) and not clerk.needs_a_person
    return "conclure" if "confirm" in kinds and is_as_shown and is_whole else "demander"


def _reopened(context: Context, moves: list[Move], before: Talk) -> Basket:
    """A new basket or, if she is changing her open order, that order as one."""
    changing = {"more", "set", "remove"} | (
        {"place", "address", "pick_up"} if before.topic == "ordered" else set()
    )
    is_changing = any(move.kind in changing for move in moves) and not before.asks
    order = next((o for o in context.orders() if o.status in OPEN), None) if is_changing else None
    return Basket.of(order) if order else Basket()


def _propose(clerk: Clerk, sale: Sale, change: str) -> OrderingState:
    """Once staff have accepted an order, they decide on a change."""
    sale.proposal = change
    promise = clerk.shop.profile.handover("change_order_proposed", clerk.say.language, time.time())
    return {"said": [promise], "sale": sale, "basket": None}


def _invitation(clerk: Clerk) -> str:
    """After a price, ask what a shopkeeper would."""
    answer, talk = clerk.answer, clerk.talk
    if not answer and clerk.before.asks and talk.topic == "delivery" and talk.place and talk.about:
        answer = Answer(asks="product")  # a fee does not close the question that it came under
    if not (answer and answer.asks and clerk.shop.profile.take_orders):
        return ""
    clerk.talk.asks, clerk.talk.offered = answer.asks, [variant.id for variant in answer.offered]
    return clerk.say(
        {"quantity": "how_many", "variant": "which_one"}.get(answer.asks, "will_you_order")
    )


def _noted(state: OrderingState, step: steps.Step) -> list[str]:
    """Say back what has changed, unless the summary is about to."""
    clerk, quote, before = state["clerk"], state["quote"], state.get("basket") or Basket()
    say, basket, kinds = clerk.say, clerk.basket, {move.kind for move in state["moves"]}
    if not basket.wishes:
        return []
    if step.asks == "confirm":
        has_moved = "confirm" in kinds and clerk.before.shown and not clerk.said
        return [say("summary_changed")] if has_moved else []
    if "total" in kinds and quote.lines and not clerk.answer:
        return [say.quote(quote, basket.place)]
    new = [line for line in quote.lines if line not in before.lines]
    said = [say("noted", lines=" ; ".join(map(say.line, new)))] if new else []
    if basket.place and (basket.place != before.place or "place" in kinds):
        zone = clerk.catalogue.by_place[basket.place]
        is_free = quote.delivery_fee == 0 and zone.fee
        said.append(
            say("delivery", place=basket.place, fee=say("free")) + "."
            if is_free
            else say.delivery(zone, basket.place)
        )
    if said and basket.place and len(quote.lines) == len(basket.wishes):
        said.append(say("total", amount=say.money(quote.total)))
    return said


def build_ordering_graph(library: Library) -> OrderingGraph:
    nodes = OrderingNodes(library)
    graph = StateGraph(OrderingState, context_schema=Context)
    graph.add_node("appliquer", nodes.apply)
    graph.add_node("conclure", nodes.conclude)
    graph.add_node("demander", nodes.ask)
    graph.add_edge(START, "appliquer")
    graph.add_conditional_edges("appliquer", after_applying)
    return graph.compile(checkpointer=False, name="ordering")
