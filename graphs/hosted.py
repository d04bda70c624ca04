"""A hosted model, through LangChain. Whatever it returns is checked against a schema."""

import json
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function
from pydantic import BaseModel, ValidationError

from graphs import prompts
from graphs.model import MAX_DOCUMENTS, Document, Draft, Question, as_match
from teranga.domain.limits import storable
from teranga.domain.messages import Route
from teranga.domain.profile import Profile

Method = Literal["json_schema", "function_calling"]
MAX_ANSWER_LENGTH = 2000
MAX_CALLS_A_ROUND = 4
_REMEMBERED_LENGTH = 600

Shape = TypeVar("Shape", bound=BaseModel)


class NonsenseError(Exception):
    """The model replied, but not in the shape that was asked for."""


class Routing(BaseModel):
    """The route of the customer's last message."""

    route: Route


class Reply(BaseModel):
    """The reply to the customer, empty if the passages do not answer, and the passages used."""

    answer: str
    sources: list[str]


class Hosted:
    def __init__(
        self, chat: BaseChatModel, profile: Callable[[], Profile], method: Method = "json_schema"
    ) -> None:
        self._profile = profile
        self._chat = chat
        self._method = method
        self._bound: dict[tuple[str, ...], Runnable[Any, AIMessage]] = {}

    def classify(self, question: Question) -> Route:
        prompt = [SystemMessage(prompts.CLASSIFY), *_conversation(question)]
        return _parsed(Routing, _call(self._asking_for(Routing), prompt, question)).route

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft:
        matches = {f"p{n}": as_match(d) for n, d in enumerate(documents[:MAX_DOCUMENTS], start=1)}
        passages = [{"id": id_, "title": m.title, "text": m.text} for id_, m in matches.items()]
        files = {"shop": self._profile().name, "passages": passages}
        prompt = [
            SystemMessage(
                prompts.ANSWER.format(language=prompts.LANGUAGE_NAMES[question.language])
            ),
            HumanMessage(json.dumps(files, ensure_ascii=False)),
            *_conversation(question),
            *question.work,
        ]
        message = _call(self._asking_for(Reply, question.tools), prompt, question)
        if calls := [call for call in message.tool_calls if call["name"] != Reply.__name__]:
            if not all(call["id"] for call in calls):
                raise NonsenseError
            return Draft(calls=AIMessage("", tool_calls=calls[:MAX_CALLS_A_ROUND]))
        reply = _parsed(Reply, message)
        if len(reply.answer) > MAX_ANSWER_LENGTH:
            raise NonsenseError
        sources = [matches[id_].source for id_ in reply.sources if id_ in matches]
        return Draft(storable(reply.answer).strip(), list(dict.fromkeys(filter(None, sources))))

    def _asking_for(
        self, shape: type[BaseModel], tools: Sequence[BaseTool] = ()
    ) -> Runnable[Any, AIMessage]:
        names = (shape.__name__, *(tool.name for tool in tools))
        if names not in self._bound:
            self._bound[names] = self._bind(shape, tools)
        return self._bound[names]

    def _bind(self, shape: type[BaseModel], tools: Sequence[BaseTool]) -> Runnable[Any, AIMessage]:
        if self._method == "function_calling":
            return self._chat.bind_tools([*tools, shape], tool_choice="any")
        function = convert_to_openai_function(shape, strict=True)
        schema = {"name": function["name"], "schema": function["parameters"], "strict": True}
        chat = self._chat.bind_tools(tools) if tools else self._chat
        # Given as `response_format`, it would make the client refuse any tool that is not strict.
        return chat.bind(
            extra_body={"response_format": {"type": "json_schema", "json_schema": schema}}
        )


def _conversation(question: Question) -> list[AnyMessage]:
    """Rebuilt from text alone, so that no other role or field can reach the model."""
    history: list[AnyMessage] = [
        (HumanMessage if message.type == "human" else AIMessage)(message.text[:_REMEMBERED_LENGTH])
        for message in question.history
    ]
    return [*history, HumanMessage(question.text)]


def _call(model: Runnable[Any, AIMessage], prompt: Sequence[Any], question: Question) -> AIMessage:
    usage = question.context.usage
    usage.calls += 1
    message = model.invoke(prompt)
    if message.usage_metadata:
        usage.input_tokens += message.usage_metadata["input_tokens"]
        usage.output_tokens += message.usage_metadata["output_tokens"]
    return message


def _parsed(shape: type[Shape], message: AIMessage) -> Shape:
    try:
        for call in message.tool_calls:
            if call["name"] == shape.__name__:
                return shape.model_validate(call["args"])
        return shape.model_validate_json(message.text)
    except ValidationError:
        raise NonsenseError from None
