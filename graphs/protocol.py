"""Gets a reply of a given shape, or a tool call, out of a chat model, whatever its server."""

import json
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, Literal, TypeVar

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function
from pydantic import BaseModel

from graphs import prompts
from graphs.context import Usage

Method = Literal["json_schema", "function_calling"]
MAX_CALLS_A_ROUND = 4
_MALFORMED = {HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY}

Shape = TypeVar("Shape", bound=BaseModel)


class NonsenseError(Exception):
    """The model replied, but not in the shape that was asked for."""


class Caller:
    """Speaks OpenAI's whole protocol, and a plainer one to a server that does not take it.

    In the plain one the shape is one more tool, and tools' results go back as text. Groq refuses
    tools beside a response format, Ollama then never calls them, and Gemini refuses a call that
    comes back without the signature that LangChain drops.
    """

    def __init__(self, chat: BaseChatModel, method: Method | None = None) -> None:
        self._chat = chat
        self._method = method
        self._plain: set[type[BaseModel]] = set()
        self._is_ollama = False
        self._bound: dict[tuple[str, ...], Runnable[Any, AIMessage]] = {}

    def ask(
        self,
        shape: type[Shape],
        prompt: Sequence[AnyMessage],
        usage: Usage,
        tools: Sequence[BaseTool] = (),
    ) -> Shape | AIMessage:
        """Return the reply or, only if there are `tools`, a message that calls some."""
        plain = shape in self._plain or (self._is_ollama and bool(tools))
        try:
            message = self._call(shape, prompt, usage, tools, plain=plain)
        except Exception as error:
            if plain or getattr(error, "status_code", None) not in _MALFORMED:
                raise
            message = self._call(shape, prompt, usage, tools, plain=True)
            self._plain.add(shape)
        else:
            if self._is_ollama and tools and not plain:  # it has only now shown what it is
                message = self._call(shape, prompt, usage, tools, plain=True)
        if tools and (calls := [c for c in message.tool_calls if c["name"] != shape.__name__]):
            if not all(call["id"] for call in calls):
                raise NonsenseError
            return AIMessage("", tool_calls=calls[:MAX_CALLS_A_ROUND])
        if self._is_ollama and tools and not message.tool_calls and "{" not in message.text:
            # It cannot be made to call a tool, so it writes prose when it needs none.
            message = self._invoke(self._bind(shape, (), "json_schema"), _as_text(prompt), usage)
        return _parsed(shape, message)

    def _call(
        self,
        shape: type[BaseModel],
        prompt: Sequence[AnyMessage],
        usage: Usage,
        tools: Sequence[BaseTool],
        *,
        plain: bool,
    ) -> AIMessage:
        method = self._method or ("function_calling" if plain else "json_schema")
        names = (method, shape.__name__, *(tool.name for tool in tools))
        if names not in self._bound:
            self._bound[names] = self._bind(shape, tools, method)
        return self._invoke(self._bound[names], _as_text(prompt) if plain else prompt, usage)

    def _invoke(
        self, model: Runnable[Any, AIMessage], prompt: Sequence[AnyMessage], usage: Usage
    ) -> AIMessage:
        usage.calls += 1
        message = model.invoke(_alternating(prompt))
        if message.usage_metadata:
            usage.input_tokens += message.usage_metadata["input_tokens"]
            usage.output_tokens += message.usage_metadata["output_tokens"]
        self._is_ollama = message.response_metadata.get("system_fingerprint") == "fp_ollama"
        return message

    def _bind(
        self, shape: type[BaseModel], tools: Sequence[BaseTool], method: Method
    ) -> Runnable[Any, AIMessage]:
        if method == "function_calling":
            return self._chat.bind_tools([*tools, shape], tool_choice="any")
        function = convert_to_openai_function(shape, strict=True)
        schema = {"name": function["name"], "schema": function["parameters"], "strict": True}
        chat = self._chat.bind_tools(tools) if tools else self._chat
        # Given as `response_format`, it would make the client refuse any tool that is not strict.
        return chat.bind(
            extra_body={"response_format": {"type": "json_schema", "json_schema": schema}}
        )


def _alternating(prompt: Sequence[AnyMessage]) -> list[AnyMessage]:
    """Make the user and the assistant take turns, the user first, as some servers demand.

    A filler goes between two of a kind: merged, the customer's last message would not stand alone.
    """
    turns, spoke = [prompt[0]], "ai"
    for message in prompt[1:]:
        if message.type == spoke:
            turns.append((HumanMessage if spoke == "ai" else AIMessage)(prompts.SILENCE))
        turns.append(message)
        spoke = message.type if message.type != "tool" else ""
    return turns


def _as_text(prompt: Sequence[AnyMessage]) -> list[AnyMessage]:
    def rewritten(message: AnyMessage) -> AnyMessage:
        if isinstance(message, ToolMessage):
            result = {"tool": message.name, "result": message.text}
            return HumanMessage(json.dumps(result, ensure_ascii=False))
        if isinstance(message, AIMessage) and message.tool_calls:
            names = ", ".join(call["name"] for call in message.tool_calls)
            return AIMessage(prompts.CALLED.format(names=names))
        return message

    return list(map(rewritten, prompt))


def _parsed(shape: type[Shape], message: AIMessage) -> Shape:
    """Read the JSON object in a reply, whatever thoughts, fence or prose stand round it."""
    try:
        for call in message.tool_calls:
            if call["name"] == shape.__name__:
                return shape.model_validate(call["args"])
        text = message.text.rpartition("</think>")[2]
        return shape.model_validate(json.JSONDecoder().raw_decode(text, text.index("{"))[0])
    except (ValueError, RecursionError):
        raise NonsenseError from None
