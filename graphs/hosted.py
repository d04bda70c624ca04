"""Asks a hosted model, in one call, for a message's route, its moves and its answer."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage
from langchain_core.tools import BaseTool
from pydantic import BaseModel

from graphs import prompts
from graphs.hosted_moves import SaidMove, products_shown, reading_of
from graphs.markdown import plain_text
from graphs.model import MAX_DOCUMENTS, Document, Draft, Heard, Question, as_match
from graphs.protocol import Caller, NonsenseError
from teranga.domain.catalogue import Variant
from teranga.domain.limits import storable
from teranga.domain.messages import Route
from teranga.domain.moves import Reading
from teranga.domain.text import cut
from teranga.knowledge.local.model import LocalModel

MAX_ANSWER_LENGTH = 2000
MAX_PASSAGE_LENGTH = 2000
_REMEMBERED_LENGTH = 600


class Reply(BaseModel):
    """The last message's route, what she does in it, the answer to the rest, and its passages."""

    route: Route
    moves: list[SaidMove] = []
    answer: str = ""
    sources: list[str] = []


class Hosted:
    def __init__(self, caller: Caller, local: Callable[[], LocalModel]) -> None:
        self._caller = caller
        self._local = local

    def classify(self, question: Question) -> Heard:
        local = self._local()
        shown = products_shown(local, question)
        said, draft = self._ask(question, question.documents(), shown)
        if draft.calls:  # the route comes after the tool's result, so nothing is sold meanwhile
            return Heard("simple", Reading(rest=question.text), draft)
        reading = reading_of(said, shown, local, question)
        # It left its answer to moves that were then refused, so it must be asked for one.
        is_owed = not (reading.moves or draft.text) and any(m.kind != "other" for m in said)
        first = None if is_owed else replace(draft, route=None)
        return Heard(draft.route or "simple", reading, first)

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft:
        return self._ask(question, documents, {})[1]

    def try_out(self, tools: Sequence[BaseTool]) -> None:
        """Make the very call that a turn makes, on a question that is nobody's."""
        question = Question("Bonjour, vous êtes ouverts le samedi ?", tools=tools)
        self.answer(question, ["Nous sommes ouverts du lundi au samedi."])

    def _ask(
        self, question: Question, documents: Sequence[Document], shown: Mapping[str, Variant]
    ) -> tuple[list[SaidMove], Draft]:
        matches = {f"p{n}": as_match(d) for n, d in enumerate(documents[:MAX_DOCUMENTS], start=1)}
        profile, wishes = self._local().shop.profile, question.basket and question.basket.wishes
        facts = {
            "shop": profile.name,
            "products": {id_: variant.name for id_, variant in shown.items()},
            "passages": [
                {"id": id_, "title": cut(m.title, 200), "text": cut(m.text, MAX_PASSAGE_LENGTH)}
                for id_, m in matches.items()
            ],
            "basket": [[wish.quantity, wish.name] for wish in wishes or ()],
            "waiting_for": question.talk.asks,
            "refers_to": question.subject,
            "language": prompts.LANGUAGE_NAMES[question.language],
        }
        own = profile.instructions.strip()
        prompt = [
            SystemMessage(prompts.SYSTEM + (f"\n\n{prompts.INSTRUCTIONS}\n{own}" if own else "")),
            HumanMessage(json.dumps(facts, ensure_ascii=False)),
            *_conversation(question),
            *question.work,
        ]
        reply = self._caller.ask(Reply, prompt, question.context.usage, question.tools)
        if isinstance(reply, AIMessage):
            return [], Draft(calls=reply)
        if len(reply.answer) > MAX_ANSWER_LENGTH:
            raise NonsenseError
        sources = dict.fromkeys(matches[id_].source for id_ in reply.sources if id_ in matches)
        text = plain_text(storable(reply.answer))
        return reply.moves, Draft(text, [*filter(None, sources)], route=reply.route)


def _conversation(question: Question) -> list[AnyMessage]:
    """Rebuild the messages from text alone, so that no other role or field can reach the model."""
    history: list[AnyMessage] = [
        (HumanMessage if message.type == "human" else AIMessage)(message.text[:_REMEMBERED_LENGTH])
        for message in question.history
    ]
    return [*history, HumanMessage(question.text)]
