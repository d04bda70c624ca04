"""The routing graph's nodes. Each takes the state and returns what changes in it."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from typing import Any, Literal, cast

from langchain_core.messages import AIMessage, AnyMessage, RemoveMessage
from langgraph.runtime import Runtime

from graphs import marks, menus
from graphs.context import Context, context_of
from graphs.hearing import hear
from graphs.model import Draft, Heard, Model, Question
from graphs.ordering import MAX_FAILURES, OrderingGraph
from graphs.quoted import quoted_for
from graphs.rag import RagGraph, RagNodes
from graphs.state import WINDOW, RagState, RoutingState
from graphs.subjects import talk_for
from teranga.domain.basket import Basket, Talk
from teranga.domain.messages import Outcome
from teranga.domain.moves import Move, Reading
from teranga.domain.text import cut
from teranga.domain.tickets import Reason
from teranga.knowledge.library import Library
from teranga.knowledge.local.lexicon import language_of
from teranga.knowledge.local.search import Match

# A longer message goes to a person unread: a complaint could be anywhere in it.
MAX_READ_LENGTH = 2000
# With a handover's sentence after it, this is still one WhatsApp message.
MAX_REPLY_LENGTH = 3500

Update = dict[str, Any]


@dataclass(frozen=True)
class Nodes:
    library: Library
    model: Model
    rag_nodes: RagNodes
    rag: RagGraph
    ordering: OrderingGraph
    has_own_retriever: bool = False

    def classify(self, state: RoutingState, runtime: Runtime[Context] | None = None) -> Update:
        *earlier, message = state["messages"]
        local, context = self.library.current(), context_of(runtime)
        text, basket = message.text[:MAX_READ_LENGTH], _basket(state)
        language = state.get("language") or local.shop.profile.language
        # What a closed ticket dealt with is not shown to the router, so it cannot escalate again.
        history = [past for past in earlier[-WINDOW:] if not marks.is_settled(past)]
        talk = talk_for(message, history, local, language)
        choice = menus.choice_in(message, history)
        # A menu's titles are in the shop's language, and an address is in none.
        if not (choice or (basket and talk.asks)):
            language = language_of(text) or language
        reading = menus.reading_of(message, choice, local, talk, language, buying=bool(basket))
        # Only a hosted model is shown them, so they are written when asked for.
        answers = cache(partial(quoted_for, reading.moves, local.shop, language, context))
        heard, drafted = Heard("simple", reading), None
        if menus.asks_for_a_person(message, talk):
            heard = Heard("human")
        elif route := local.taught_route(text):
            heard = Heard(route, reading)
        elif text.strip() and not choice:
            question = Question(
                text, text, history, language, context, reading=reading, talk=talk, basket=basket
            )
            heard, drafted = hear(
                self.model,
                self.rag_nodes,
                replace(question, subject=_referred_to(message)),
                lambda: _asked(message, history, text, language, answers()),
                runtime,
            )
        # What the catalogue lacks, the shop's own retriever may know.
        if self.has_own_retriever and {move.kind for move in heard.reading.moves} == {"unlisted"}:
            heard, reading, drafted = Heard(heard.route), Reading(), None
        sells = heard.route == "simple" and bool(heard.reading.moves or (basket and talk.asks))
        # A hosted model that made no move is shown what the local reader would have answered.
        quoted = answers() if reading.moves and not heard.reading.moves else []
        talk = talk if sells else _subject(reading.moves if quoted else (), talk)
        return {
            "messages": [RemoveMessage(past.id) for past in earlier[:-WINDOW] if past.id],
            "categorie": heard.route,
            "language": language,
            "reason": _reason(heard, message),
            "outcome": None,
            "sources": [],
            "choice": None if reading.moves else choice,
            "partial_answer": "",
            "moves": [*map(asdict, heard.reading.moves)] if sells else [],
            "rest": heard.reading.rest if sells and not quoted else str(message.text),
            "quoted": [*map(asdict, quoted)],
            "question": "",
            "talk": talk.model_dump(mode="json", exclude_defaults=True),
            "sale": None,
            "drafted": drafted,
            "logs": [f"Catégorie : {heard.route}"],
        }

    def sell(self, state: RoutingState, runtime: Runtime[Context] | None = None) -> Update:
        text, rest = str(state["messages"][-1].text), state["rest"]
        moves = [Move(**{**move, "ids": tuple(move["ids"])}) for move in state["moves"]]
        asked: dict[str, Any] = {
            "text": text,
            "moves": moves,
            "rest": rest,
            "basket": _basket(state),
        }
        asked |= {"talk": Talk.model_validate(state["talk"]), "language": state["language"]}
        done = self.ordering.invoke(asked, context=context_of(runtime))
        clerk, basket = done["clerk"], done["basket"]
        said = "\n".join(done.get("said", []))
        is_wrong = self.library.current().is_mistake(text, f"{said}\n{done.get('question', '')}")
        update: Update = {
            "basket": basket.model_dump(mode="json") if basket and basket.wishes else None,
            "talk": clerk.talk.model_dump(mode="json", exclude_defaults=True),
            "sale": done["sale"].model_dump(mode="json") if "sale" in done else None,
            "partial_answer": "" if is_wrong else said,
            "question": done.get("question", ""),
            "rest": done["rest"],
            "sources": list(dict.fromkeys(clerk.sources)),
            "logs": [*state["logs"], f"Catalogue : {', '.join(m.kind for m in moves) or 'suite'}"],
        }
        if done.get("hands_over") or (is_wrong and not update["basket"]):
            reason = "order" if update["basket"] or done["wants"] else "unknown"
            return update | {"reason": reason, "question": "", "talk": None}
        if update["rest"]:
            return update
        is_unlisted = all(move.kind == "unlisted" for move in moves) and moves
        outcome: Outcome = "declined" if is_unlisted else "answered"
        outcome = "clarified" if update["basket"] and not clerk.answer else outcome
        return update | self._reply({**state, **update}, Draft(outcome=outcome))  # type: ignore[typeddict-item]

    def answer(self, state: RoutingState, runtime: Runtime[Context] | None = None) -> Update:
        *history, message = state["messages"]
        logs, query = state.get("logs", []), state.get("rest") or str(message.text)
        if choice := state.get("choice"):
            chosen = self.library.current().chosen(choice)
            draft = Draft(chosen.text, [chosen.source]) if chosen else Draft()
            logs = [*logs, "Choix du menu"]
        elif not query.strip():
            draft = Draft(self._say("sticker" if marks.attached(message) else "greeting", state))
        else:
            asked = state.get("drafted") or {}
            if "documents" not in asked or asked["query"] != query:
                quoted = [Match(**match) for match in state.get("quoted", [])]
                work: RagState = {"work": asked.get("work", [])}
                asked = _asked(message, history, query, state.get("language"), quoted) | work
            found = self.rag_nodes.check_first_draft(asked, runtime)
            if "draft" not in found or found.get("rejections"):
                found = cast("RagState", self.rag.invoke(found, context=context_of(runtime)))
            draft, logs = found["draft"], logs + found["logs"]
            if self.library.current().is_mistake(query, draft.text):
                draft, logs = Draft(), [*logs, "Réponse signalée comme fausse"]
        if any(map(self.library.current().shop.is_withheld, draft.sources)):
            draft, logs = Draft(), [*logs, "Fichier illisible"]
        if len(draft.text) > MAX_REPLY_LENGTH:
            draft = Draft(cut(draft.text, MAX_REPLY_LENGTH), draft.sources, partial=True)
        sources = list(dict.fromkeys([*state.get("sources", []), *draft.sources]))
        is_selling = state.get("partial_answer") or state.get("question")
        if is_selling and (draft.outcome == "clarified" or not draft.text):
            return {"logs": logs} | self._beside_a_sale(state, query)
        if draft.partial or not draft.text:
            answered = f"{state.get('partial_answer', '')}\n{draft.text}".strip()
            return {
                "sources": sources,
                "logs": logs,
                "reason": "unknown",
                "partial_answer": answered,
            }
        return {"sources": sources, "logs": logs} | self._reply(state, draft)

    def _beside_a_sale(self, state: RoutingState, rest: str) -> Update:
        """The files do not answer the rest. A question goes to a person; a remark needs nothing."""
        if "?" in rest:
            return {"reason": "unknown"}
        if state["moves"] or not state.get("basket"):
            return self._reply(state, Draft())
        failures = marks.talk(state["messages"][:-1]).failures + 1
        if failures >= MAX_FAILURES:
            return {"reason": "order", "question": "", "talk": None}
        sorry: Any = {
            "partial_answer": self._say("not_understood", state),
            "talk": {**(state["talk"] or {}), "failures": failures},
        }
        return self._reply(state | sorry, Draft(outcome="clarified"))

    def _reply(self, state: RoutingState, draft: Draft) -> Update:
        said = state.get("partial_answer", "")
        fresh = (line for line in draft.text.split("\n") if not (line and line in said.split("\n")))
        parts = [said, "\n".join(fresh), state.get("question", "")]
        text = cut("\n".join(filter(None, parts)), MAX_REPLY_LENGTH + 500)
        catalogue, talk = self.library.current().shop.catalogue, state.get("talk")
        options = list(draft.options) or menus.buttons(catalogue, Talk.model_validate(talk or {}))
        facts = {marks.OPTIONS: options, marks.TALK: talk}
        reply = AIMessage(text, additional_kwargs={k: v for k, v in facts.items() if v})
        return {"messages": [reply], "outcome": draft.outcome}

    def escalate(self, state: RoutingState) -> Update:
        reason = state.get("reason") or "human"
        answered, profile = state.get("partial_answer", ""), self.library.current().shop.profile
        key = "handover_rest" if answered and reason != "order" else f"handover_{reason}"
        promise = profile.handover(key, state.get("language"), time.time())
        # A question that the files cannot answer does not stop a sale.
        goes_on = state.get("basket") and state.get("question")
        text = f"{answered}\n\n{promise}\n\n{state['question'] if goes_on else ''}".strip()
        return {
            "messages": [
                AIMessage(text, additional_kwargs={marks.TALK: state["talk"]} if goes_on else {})
            ],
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


def _asked(
    message: AnyMessage,
    history: list[AnyMessage],
    query: str,
    language: Any,
    quoted: Sequence[Match],
) -> RagState:
    asked: RagState = {"query": query, "history": history, "language": language}
    return asked | {"subject": _referred_to(message), "quoted": [*quoted]}


def _referred_to(message: AnyMessage) -> str | None:
    return subject["text"] if (subject := marks.subject(message)) else None


def _basket(state: RoutingState) -> Basket | None:
    return Basket.model_validate(saved) if (saved := state.get("basket")) else None


def _subject(asked: Sequence[Move], before: Talk) -> Talk:
    """What a turn with no move leaves the talk about. After an aside, she may still buy."""
    if not asked:
        is_fresh = before.about and before.topic not in {"other", "ordered"}
        return Talk(about=before.about, lines=before.lines, topic="other") if is_fresh else Talk()
    about = next((list(move.ids) for move in asked if move.ids), before.about)
    place = next((move.text for move in asked if move.kind == "delivery"), before.place)
    return Talk(about=about, place=place or None, topic=asked[-1].kind)


def _reason(heard: Heard, message: AnyMessage) -> Reason | None:
    if heard.route in {"dispute", "human"}:
        return "dispute" if heard.route == "dispute" else "human"
    # A cart or a pin that became a move needs nobody.
    used = {"order", "location"} if heard.reading.moves and not heard.reading.unexplained else set()
    if set(marks.attached(message)) - {"sticker", *used}:
        return "media"
    return "human" if len(message.text) > MAX_READ_LENGTH else None


def after_classifying(
    state: RoutingState,
) -> Literal["vendre", "repondre", "escalader", "hors_sujet"]:
    if state.get("reason"):
        return "escalader"
    if state["categorie"] == "off_topic":
        return "hors_sujet"
    goes_on = state.get("basket") and (state.get("talk") or {}).get("asks")
    return "vendre" if state.get("moves") or goes_on else "repondre"


def after_selling(state: RoutingState) -> Literal["repondre", "escalader", "__end__"]:
    if state.get("reason"):
        return "escalader"
    return "__end__" if state.get("outcome") else "repondre"


def after_answering(state: RoutingState) -> Literal["escalader", "__end__"]:
    return "escalader" if state.get("reason") else "__end__"
