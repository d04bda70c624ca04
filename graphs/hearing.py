"""Has the model route a message. One that answers in the same call gets passages and tools."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache

from langchain_core.messages import AnyMessage
from langgraph.runtime import Runtime

from graphs.context import Context
from graphs.model import Document, Heard, Model, Question
from graphs.rag import MAX_TOOL_ROUNDS, RagNodes
from graphs.state import RagState


def hear(
    model: Model,
    rag: RagNodes,
    question: Question,
    asked: Callable[[], RagState],
    runtime: Runtime[Context] | None,
) -> tuple[Heard, RagState]:
    """Also return what was done towards its answer: a search, tools, a draft."""
    done: RagState = {}

    @cache
    def documents() -> list[Document]:
        # A complaint or a price needs no search. What does will meet the same failure again.
        with suppress(Exception):
            done.update(rag.prepare(asked(), runtime))
        return done.get("documents", [])

    tools = rag.toolbox.available(has_orders=bool(question.context.orders()))
    question = replace(question, tools=tools, documents=documents)
    heard, work = model.classify(question), list[AnyMessage]()
    for _ in range(MAX_TOOL_ROUNDS):
        if not (calls := heard.draft and heard.draft.calls):
            break
        results = rag.toolbox.node.invoke({"work": [calls], "language": question.language})
        work += [calls, *results["work"]]
        heard = model.classify(replace(question, work=work))
    if done and heard.draft:
        done["first_draft"] = heard.draft
    if work:  # what the tools found must be told, whatever else she does
        heard = replace(heard, reading=replace(heard.reading, rest=question.text))
    return heard, done | {"work": work}
