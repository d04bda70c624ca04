"""The RAG subgraph: `reformuler` → `chercher` → `repondre`, then `outils` or `verifier`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables import Runnable
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from graphs import prompts
from graphs.context import Context, context_of
from graphs.kit import default_kit
from graphs.local import Local
from graphs.marks import is_settled
from graphs.model import MAX_DOCUMENTS, QUOTED, Document, Draft, Question, Retriever, as_match
from graphs.quoted import quoted_for, with_our_prices
from graphs.state import RagState
from graphs.tools import NOTHING, Toolbox
from graphs.verifier import unsupported
from teranga.domain.explanations import RejectedDraft, SeenPassage, Steps, ToolUse
from teranga.domain.text import one_line
from teranga.knowledge.library import Library
from teranga.knowledge.local.shortlist import UNWEIGHED

MAX_TOOL_ROUNDS = 3
_NOTED_LENGTH = 120

Answerer = Callable[[Question, Sequence[Document]], Draft | str]
RagGraph = CompiledStateGraph[RagState, Context, Any, Any]


@dataclass(frozen=True)
class RagNodes:
    library: Library
    retriever: Callable[[str], Sequence[Document]]
    answerer: Answerer
    toolbox: Toolbox
    # False with a retriever of one's own, whose documents are then the only ones.
    reads_catalogue: bool = True

    def prepare(self, state: RagState, runtime: Runtime[Context] | None = None) -> RagState:
        """Rephrase and search ahead of the graph, which then takes what was found."""
        state = state | self.rephrase(state)
        found = self.search(state, runtime)
        return state | found | {"logs": [*state["logs"], *found["logs"]]}

    def check_first_draft(
        self, state: RagState, runtime: Runtime[Context] | None = None
    ) -> RagState:
        """Verify it ahead of the graph, which need run only if that leaves no `draft` standing."""
        first, context = state.get("first_draft"), context_of(runtime)
        if first is None or context.proposals or _a_tool_failed(state):
            return state
        _note_tools(context.steps, state)
        draft: RagState = {"draft": Draft() if first.calls else first}
        checked = self.verify(state | draft, runtime) if first.text else {}
        logs = [*state["logs"], *(f"Outil : {use.name[:64]}" for use in context.steps.tools)]
        logs += ["Réponse générée", *checked.get("logs", [])]
        work = [*state["work"], *checked.get("work", [])]
        return state | draft | checked | {"logs": logs, "work": work}

    def rephrase(self, state: RagState) -> RagState:
        earlier = [
            str(message.text)
            for message in state.get("history", [])
            if message.type == "human" and not is_settled(message)
        ]
        earlier = earlier if (subject := state.get("subject")) is None else [subject]
        standalone = self.library.current().stand_alone(state["query"], earlier)
        return {"standalone_query": standalone, "logs": ["Requête reformulee"]}

    def search(self, state: RagState, runtime: Runtime[Context] | None = None) -> RagState:
        model, quoted = self.library.current(), state.get("quoted")
        if quoted is None and self.reads_catalogue:
            language = state.get("language") or model.shop.profile.language
            moves = model.reader.read(state["query"], language).moves
            quoted = [*quoted_for(moves, model.shop, language, context_of(runtime))]
        documents = self.retriever(state.get("standalone_query") or state["query"])
        documents = [*(quoted or []), *([documents] if isinstance(documents, str) else documents)]
        _note_search(context_of(runtime).steps, state.get("standalone_query"), documents)
        return {"documents": documents, "logs": ["Recherche effectuee"]}

    def answer(self, state: RagState, runtime: Runtime[Context] | None = None) -> RagState:
        work = state.get("work", [])
        _note_tools(context_of(runtime).steps, state)
        if _a_tool_failed(state):
            return {"answer": "", "draft": Draft(), "logs": ["Outil en échec"]}
        question = Question(
            state["query"],
            state.get("standalone_query") or state["query"],
            state.get("history", []),
            state.get("language") or self.library.current().shop.profile.language,
            context_of(runtime),
            self.toolbox.available(has_orders=bool(context_of(runtime).orders())),
            work,
            subject=state.get("subject"),
        )
        if proposals := question.context.proposals:
            # Left to word this, a model could say that the refund was made.
            profile, key = self.library.current().shop.profile, f"{proposals[0][0]}_proposed"
            draft: Draft | str = Draft(
                profile.handover(key, question.language, time.time()), verbatim=True
            )
        else:
            draft = self.answerer(question, state.get("documents", []))
        draft = Draft(draft) if isinstance(draft, str) else draft
        if draft.calls is None:
            return {"answer": draft.text, "draft": draft, "logs": ["Réponse générée"]}
        if (
            sum(isinstance(step, AIMessage) and bool(step.tool_calls) for step in work)
            >= MAX_TOOL_ROUNDS
        ):
            return {"answer": "", "draft": Draft(), "logs": ["Trop d'appels d'outils"]}
        logs = [f"Outil : {call['name'][:64]}" for call in draft.calls.tool_calls]
        return {"draft": draft, "work": [draft.calls], "logs": logs}

    def verify(self, state: RagState, runtime: Runtime[Context] | None = None) -> RagState:
        """Let the draft pass, send it back once, or drop it so that a person answers."""
        draft = state["draft"]
        matches = [as_match(document) for document in state.get("documents", [])[:MAX_DOCUMENTS]]
        found = [result for result in _results(state) if result.text != NOTHING]
        evidence = [f"{match.title}\n{match.text}" for match in matches]
        profile = self.library.current().shop.profile
        evidence += [profile.name, profile.instructions, *(result.text for result in found)]
        looked_up = any(result.name == "payment_status" for result in found)
        faults = unsupported(draft.text, evidence, looked_up=looked_up)
        if not faults:
            sources = dict.fromkeys([*draft.sources, *(result.name or "" for result in found)])
            text = with_our_prices(draft.text, [match for match in matches if match.id == QUOTED])
            return {"answer": text, "draft": replace(draft, text=text, sources=list(sources))}
        context_of(runtime).steps.rejected.append(
            RejectedDraft(text=draft.text, faults=list(faults))
        )
        objection = HumanMessage(prompts.REJECTED.format(facts="; ".join(faults)))
        return {
            "answer": "",
            "draft": Draft(),
            "rejections": state.get("rejections", 0) + 1,
            "work": [AIMessage(draft.text), objection],
            "logs": ["Brouillon refusé par le vérificateur"],
        }


def _results(state: RagState) -> list[ToolMessage]:
    return [step for step in state.get("work", []) if isinstance(step, ToolMessage)]


def _a_tool_failed(state: RagState) -> bool:
    return any(result.status == "error" for result in _results(state))


def _note_search(steps: Steps, query: str | None, documents: Sequence[Document]) -> None:
    steps.query = query
    steps.passages = [
        SeenPassage(
            source=match.source,
            text=one_line(f"{match.title} {match.text}", _NOTED_LENGTH),
            score=None if match.confidence == UNWEIGHED else round(match.confidence, 3),
        )
        for match in map(as_match, documents[:MAX_DOCUMENTS])
    ]


def _note_tools(steps: Steps, state: RagState) -> None:
    results = {result.tool_call_id: str(result.text) for result in _results(state)}
    steps.tools = [
        ToolUse(
            name=call["name"],
            args=call["args"],
            result=one_line(results.get(call["id"] or "", ""), 500),
        )
        for step in state.get("work", [])
        for call in getattr(step, "tool_calls", [])
    ]


def at_the_start(state: RagState) -> Literal["reformuler", "repondre"]:
    return "repondre" if "standalone_query" in state else "reformuler"


def after_drafting(state: RagState) -> Literal["outils", "verifier", "__end__"]:
    draft = state["draft"]
    if draft.calls:
        return "outils"
    return "verifier" if draft.text and not draft.verbatim else "__end__"


def after_verifying(state: RagState) -> Literal["repondre", "__end__"]:
    return "repondre" if not state["answer"] and state["rejections"] == 1 else "__end__"


def build_rag_agent(
    retriever: Retriever | None = None,
    answerer: Answerer | None = None,
    *,
    library: Library | None = None,
    toolbox: Toolbox | None = None,
) -> RagGraph:
    """By default it searches the example shop and answers with the local model."""
    return compile_rag(build_rag_nodes(retriever, answerer, library, toolbox))


def build_rag_nodes(
    retriever: Retriever | None,
    answerer: Answerer | None,
    library: Library | None,
    toolbox: Toolbox | None,
) -> RagNodes:
    kit = default_kit()
    shop, retriever = library or kit.library or Library.example(), retriever or kit.retriever
    search = retriever.invoke if isinstance(retriever, Runnable) else retriever
    return RagNodes(
        shop,
        search or (lambda query: shop.current().search(query)),
        answerer or (kit.model or Local(shop)).answer,
        toolbox or kit.toolbox or Toolbox(shop),
        reads_catalogue=retriever is None,
    )


def compile_rag(nodes: RagNodes) -> RagGraph:
    graph = StateGraph(RagState, context_schema=Context)
    graph.add_node("reformuler", nodes.rephrase)
    graph.add_node("chercher", nodes.search)
    graph.add_node("repondre", nodes.answer)
    graph.add_node("outils", nodes.toolbox.node)
    graph.add_node("verifier", nodes.verify)
    graph.add_conditional_edges(START, at_the_start)
    graph.add_edge("reformuler", "chercher")
    graph.add_edge("chercher", "repondre")
    graph.add_conditional_edges("repondre", after_drafting)
    graph.add_edge("outils", "repondre")
    graph.add_conditional_edges("verifier", after_verifying)
    # With no checkpoints, logs and documents cannot pile up from one turn to the next.
    return graph.compile(checkpointer=False, name="rag")
