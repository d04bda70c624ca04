"""The routing graph's nodes. Each takes the state and returns what changes in it."""

from dataclasses import dataclass
from typing import Any, Literal

from langchain_core.messages import AIMessage, RemoveMessage
from langgraph.runtime import Runtime

from graphs import marks
from graphs.context import Context, context_of
from graphs.model import Draft, Model, Question
from graphs.rag import RagGraph
from graphs.state import WINDOW, RoutingState
from teranga.domain.messages import Route
from teranga.domain.tickets import Reason
from teranga.knowledge.library import Library
from teranga.knowledge.local.lexicon import language_of

# A longer message goes to a person unread: a complaint could be anywhere in it.
MAX_READ_LENGTH = 2000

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
        language = language_of(text) or state.get("language") or shop_language
        # What a closed ticket dealt with is not shown to the router, so it cannot escalate again.
        history = [past for past in earlier[-WINDOW:] if not marks.is_settled(past)]
        route: Route = "simple"
        if text.strip():
            question = Question(text, text, history, language, context_of(runtime))
            route = self.model.classify(question)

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
            "logs": [f"Catégorie : {route}"],
        }

    def answer(self, state: RoutingState, runtime: Runtime[Context] | None = None) -> Update:
        *history, message = state["messages"]
        logs = state.get("logs", [])
        if not message.text.strip():
            draft = Draft(self._say("sticker", state))
        else:
            asked = {
                "query": str(message.text),
                "history": history,
                "language": state.get("language"),
            }
            found = self.rag.invoke(asked, context=context_of(runtime))
            draft, logs = found["draft"], logs + found["logs"]
        if not draft.text:
            return {"reason": "unknown", "logs": logs}
        return {
            "messages": [AIMessage(draft.text)],
            "outcome": draft.outcome,
            "sources": list(draft.sources),
            "logs": logs,
        }

    def escalate(self, state: RoutingState) -> Update:
        reason = state.get("reason") or "human"
        return {
            "messages": [AIMessage(self._say(f"handover_{reason}", state))],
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
