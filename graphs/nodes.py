"""The routing graph's nodes. Each takes the state and returns what changes in it."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from langchain_core.messages import AIMessage, RemoveMessage
from langgraph.runtime import Runtime

from graphs import marks, menus
from graphs.context import Context, context_of
from graphs.model import Draft, Model, Question
from graphs.rag import RagGraph
from graphs.state import WINDOW, RoutingState
from teranga.domain.messages import Route
from teranga.domain.text import cut
from teranga.domain.tickets import Reason
from teranga.knowledge.library import Library
from teranga.knowledge.local.lexicon import language_of

# A longer message goes to a person unread: a complaint could be anywhere in it.
MAX_READ_LENGTH = 2000
# With a handover's sentence after it, this is still one WhatsApp message.
MAX_REPLY_LENGTH = 3500

Update = dict[str, Any]


@dataclass(frozen=True)
class Nodes:
    library: Library
    model: Model
    rag: RagGraph

    def classify(self, state: RoutingState, runtime: Runtime[Context] | None = None) -> Update:
        *earlier, message = state["messages"]
        text = message.text[:MAX_READ_LENGTH]
        shop_language = self.library.current().shop.profile.language
        language = state.get("language") or shop_language
        # What a closed ticket dealt with is not shown to the router, so it cannot escalate again.
        history = [past for past in earlier[-WINDOW:] if not marks.is_settled(past)]
        choice = menus.choice_in(message, history)
        if not choice:  # a menu's titles are in the shop's language, not the customer's
            language = language_of(text) or language
        route: Route = "simple"
        if menus.asks_for_a_person(message):
            route = "human"
        elif text.strip() and not choice:
            question = Question(text, text, history, language, context_of(runtime))
            route = self.library.current().taught_route(text) or self.model.classify(question)

        reason: Reason | None = None
        if route in {"dispute", "human"}:
            reason = "dispute" if route == "dispute" else "human"
        elif set(marks.attached(message)) - {"sticker"}:
            reason = "media"
        elif len(message.text) > MAX_READ_LENGTH:
            reason = "human"
        return {
            "messages": [RemoveMessage(past.id) for past in earlier[:-WINDOW] if past.id],
            "categorie": route,
            "language": language,
            "reason": reason,
            "outcome": None,
            "sources": [],
            "choice": choice,
            "partial_answer": "",
            "logs": [f"Catégorie : {route}"],
        }

    def answer(self, state: RoutingState, runtime: Runtime[Context] | None = None) -> Update:
        *history, message = state["messages"]
        logs = state.get("logs", [])
        if choice := state.get("choice"):
            chosen = self.library.current().chosen(choice)
            draft = Draft(chosen.text, [chosen.source]) if chosen else Draft()
            logs = [*logs, "Choix du menu"]
        elif not message.text.strip():
            draft = Draft(self._say("sticker", state))
        else:
            asked = {
                "query": str(message.text),
                "history": history,
                "language": state.get("language"),
            }
            found = self.rag.invoke(asked, context=context_of(runtime))
            draft, logs = found["draft"], logs + found["logs"]
            if self.library.current().is_mistake(str(message.text), draft.text):
                draft, logs = Draft(), [*logs, "Réponse signalée comme fausse"]
        if any(map(self.library.current().shop.is_withheld, draft.sources)):
            draft, logs = Draft(), [*logs, "Fichier illisible"]
        if len(draft.text) > MAX_REPLY_LENGTH:
            draft = Draft(cut(draft.text, MAX_REPLY_LENGTH), draft.sources, partial=True)
        found_out = {"sources": list(draft.sources), "logs": logs}
        if draft.partial or not draft.text:
            return {**found_out, "reason": "unknown", "partial_answer": draft.text}
        offered = {marks.OPTIONS: list(draft.options)} if draft.options else {}
        reply = AIMessage(draft.text, additional_kwargs=offered)
        return {**found_out, "messages": [reply], "outcome": draft.outcome}

    def escalate(self, state: RoutingState) -> Update:
        reason = state.get("reason") or "human"
        answered, profile = state.get("partial_answer", ""), self.library.current().shop.profile
        key = "handover_rest" if answered else f"handover_{reason}"
        promise = profile.handover(key, state.get("language"), time.time())
        text = f"{answered}\n\n{promise}".lstrip()
        return {
            "messages": [AIMessage(text)],
            "outcome": "escalated",
            "reason": reason,
            "logs": [*state.get("logs", []), "Transmis à l'équipe"],
        }

    def decline(self, state: RoutingState) -> Update:
        return {
            "messages": [AIMessage(self._say("off_topic", state))],
            "outcome": "declined",
            "logs": [*state.get("logs", []), "Hors sujet"],
        }

    def _say(self, key: str, state: RoutingState) -> str:
        return self.library.current().shop.profile.say(key, state.get("language"))


def after_classifying(state: RoutingState) -> Literal["repondre", "escalader", "hors_sujet"]:
    if state.get("reason"):
        return "escalader"
    return "hors_sujet" if state["categorie"] == "off_topic" else "repondre"


def after_answering(state: RoutingState) -> Literal["escalader", "__end__"]:
    return "escalader" if state.get("reason") else "__end__"
