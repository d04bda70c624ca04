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
from teranga.domain.moves import QUESTIONS, Reading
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
        reply, draft = self._ask(question, question.documents(), shown)
        if reply is None:
            return Heard("simple", Reading(rest=question.text), draft)
        reading = reading_of(reply.moves, shown, local, question)
        if reading.moves and draft.text and all(m.kind in QUESTIONS for m in reading.moves):
            reading = replace(reading, rest=question.text)
        # Its answer leaves out what its moves were for. If they are refused, it must give another.
        is_refused = not reading.moves and any(move.kind != "other" for move in reply.moves)
        return Heard(reply.route, reading, None if is_refused else draft)

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft:
        return self._ask(question, documents, None)[1]

    def try_out(self, tools: Sequence[BaseTool]) -> None:
        """Make the very call that a turn makes, on a question that is nobody's."""
        question = Question("Bonjour, vous êtes ouverts le samedi ?", tools=tools)
        self.answer(question, ["Nous sommes ouverts du lundi au samedi."])

    def _ask(
        self, question: Question, documents: Sequence[Document], shown: Mapping[str, Variant] | None
    ) -> tuple[Reply | None, Draft]:
        """With no products `shown`, only an answer is wanted. A call of tools has no `Reply`."""
        matches = {f"p{n}": as_match(d) for n, d in enumerate(documents[:MAX_DOCUMENTS], start=1)}
        profile, wishes = self._local().shop.profile, question.basket and question.basket.wishes
        facts = {
            "shop": profile.name,
            "products": {id_: variant.name for id_, variant in (shown or {}).items()},
            "passages": [
                {"id": id_, "title": cut(m.title, 200), "text": cut(m.text, MAX_PASSAGE_LENGTH)}
                for id_, m in matches.items()
            ],
            "basket": [[wish.quantity, wish.name] for wish in wishes or ()],
            "waiting_for": question.talk.asks,
            "refers_to": question.subject,
            "answer_all": shown is None,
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
            return None, Draft(calls=reply)
        if len(reply.answer) > MAX_ANSWER_LENGTH:
            raise NonsenseError
        sources = dict.fromkeys(matches[id_].source for id_ in reply.sources if id_ in matches)
        text = plain_text(storable(reply.answer))
        return reply, Draft(text, [*filter(None, sources)])


def _conversation(question: Question) -> list[AnyMessage]:
    """Rebuild the messages from text alone, so that no other role or field can reach the model."""
    history: list[AnyMessage] = [
        (HumanMessage if message.type == "human" else AIMessage)(message.text[:_REMEMBERED_LENGTH])
        for message in question.history
    ]
    return [*history, HumanMessage(question.text)]
