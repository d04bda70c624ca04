"""Asks a hosted model for a message's route, and for its answer."""

import json
from collections.abc import Callable, Sequence

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage
from langchain_core.tools import BaseTool
from pydantic import BaseModel

from graphs import prompts
from graphs.hosted_moves import SaidMove, products_shown, reading_of
from graphs.markdown import plain_text
from graphs.model import MAX_DOCUMENTS, Document, Draft, Heard, Question, as_match
from graphs.protocol import Caller, NonsenseError
from teranga.domain.limits import storable
from teranga.domain.messages import Route
from teranga.domain.text import cut
from teranga.knowledge.local.model import LocalModel

MAX_ANSWER_LENGTH = 2000
MAX_PASSAGE_LENGTH = 2000
_REMEMBERED_LENGTH = 600


class Routing(BaseModel):
    """The route of the customer's last message, and what she does in it."""

    route: Route
    moves: list[SaidMove] = []


class Reply(BaseModel):
    """The reply to the customer, empty if the passages do not answer, and the passages used."""

    answer: str
    sources: list[str]


class Hosted:
    def __init__(self, caller: Caller, local: Callable[[], LocalModel]) -> None:
        self._caller = caller
        self._local = local

    def classify(self, question: Question) -> Heard:
        local = self._local()
        shown = products_shown(local, question)
        sale = {
            "products": {id_: variant.name for id_, variant in shown.items()},
            "basket": [[w.quantity, w.name] for w in question.basket.wishes]
            if question.basket
            else [],
            "waiting_for": question.talk.asks,
        }
        prompt = [
            self._system(prompts.CLASSIFY),
            HumanMessage(json.dumps(sale, ensure_ascii=False)),
            *_conversation(question),
        ]
        routing = self._caller.ask(Routing, prompt, question.context.usage)
        if not isinstance(routing, Routing):
            raise NonsenseError
        return Heard(routing.route, reading_of(routing.moves, shown, local, question))

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft:
        matches = {f"p{n}": as_match(d) for n, d in enumerate(documents[:MAX_DOCUMENTS], start=1)}
        passages = [
            {"id": id_, "title": cut(match.title, 200), "text": cut(match.text, MAX_PASSAGE_LENGTH)}
            for id_, match in matches.items()
        ]
        files = {"shop": self._local().shop.profile.name, "passages": passages}
        prompt = [
            self._system(prompts.ANSWER.format(language=prompts.LANGUAGE_NAMES[question.language])),
            HumanMessage(json.dumps(files, ensure_ascii=False)),
            *_conversation(question),
            *question.work,
        ]
        reply = self._caller.ask(Reply, prompt, question.context.usage, question.tools)
        if isinstance(reply, AIMessage):
            return Draft(calls=reply)
        if len(reply.answer) > MAX_ANSWER_LENGTH:
            raise NonsenseError
        sources = [matches[id_].source for id_ in reply.sources if id_ in matches]
        text = plain_text(storable(reply.answer))
        return Draft(text, list(dict.fromkeys(filter(None, sources))))

    def _system(self, prompt: str) -> SystemMessage:
        own = self._local().shop.profile.instructions.strip()
        return SystemMessage(f"{prompt}\n\n{prompts.INSTRUCTIONS}\n{own}" if own else prompt)

    def try_out(self, tools: Sequence[BaseTool]) -> None:
        """Make the very calls that a turn makes, on a question that is nobody's."""
        question = Question("Bonjour, vous êtes ouverts le samedi ?", tools=tools)
        self.answer(question, ["Nous sommes ouverts du lundi au samedi."])
        self.classify(question)


def _conversation(question: Question) -> list[AnyMessage]:
    """Rebuild the messages from text alone, so that no other role or field can reach the model."""
    history: list[AnyMessage] = [
        (HumanMessage if message.type == "human" else AIMessage)(message.text[:_REMEMBERED_LENGTH])
        for message in question.history
    ]
    return [*history, HumanMessage(question.text)]
