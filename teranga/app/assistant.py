"""Wires the settings to the models and the graph. The web process never imports this."""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph
from pydantic import SecretStr

from config.settings import NO_KEY, SettingError, Settings
from graphs import build_routing_graph
from graphs.fallback import Fallback
from graphs.hosted import Hosted
from graphs.kit import Kit
from graphs.local import Local
from graphs.model import Model, Retriever
from graphs.protocol import Caller
from graphs.routing import RoutingGraph
from graphs.tools import Toolbox
from teranga.app.parts import Parts
from teranga.app.plugins import imported
from teranga.app.spending import may_spend
from teranga.knowledge.library import Library
from teranga.knowledge.local.encoder import set_up
from teranga.knowledge.local.encoder_files import VOCABULARY, WEIGHTS, EncoderFiles
from teranga.knowledge.local.model import LocalModel
from teranga.store import heartbeats
from teranga.store.outages import OUTAGES

T = TypeVar("T")

log = logging.getLogger(__name__)


def encoder_files(settings: Settings) -> EncoderFiles | None:
    if isinstance(settings.encoder, str):
        return EncoderFiles.cached() if settings.encoder == "auto" else None
    files = EncoderFiles(settings.encoder)
    if not files.downloaded:
        raise SettingError(f"TERANGA_ENCODER names a folder with no {WEIGHTS} or {VOCABULARY}")
    return files


def open_library(parts: Parts, *, wait: bool = False) -> Library:
    """Unless it waits for a download, the library takes up the encoder once it is there."""
    files = encoder_files(parts.settings)
    if files and (wait or files.downloaded):
        set_up(files)
    elif files:
        log.warning("the encoder is not here yet: running on n-grams while it is fetched")
        threading.Thread(target=set_up, args=(files,), daemon=True).start()
    return Library(
        parts.shop_dir,
        files,
        parts.cache_dir,
        _last_known(lambda: parts.learning.learned()),  # noqa: PLW0108 - it opens the database
        edits=_last_known(lambda: parts.editor.history(10_000, ended=None)[::-1]),
        settles=parts.settles,
        hurried=parts.serving,
        spares_encoder=parts.settings.model_name != "local",
    )


def _last_known(rows: Callable[[], list[T]]) -> Callable[[], list[T]]:
    """While the database is away, those last read still hold."""
    known: list[T] = []

    def read() -> list[T]:
        with suppress(*OUTAGES):
            known[:] = rows()
        return known

    return read


def build_graph(
    parts: Parts, library: Library, checkpointer: BaseCheckpointSaver[Any] | None = None
) -> RoutingGraph:
    toolbox = Toolbox(library, parts.shop_api.look_up, own_tools(parts))
    model = _model(parts, library, toolbox)
    with Kit(library, model, toolbox, _own_retriever(parts.settings)).as_default():
        for factory in imported("TERANGA_GRAPH", parts.settings.graph, parts.settings.shop_dir):
            return _own_graph(factory, checkpointer)
        return build_routing_graph(checkpointer)


def _own_graph(factory: Any, checkpointer: BaseCheckpointSaver[Any] | None) -> RoutingGraph:
    try:
        graph = factory(checkpointer=checkpointer)
    except Exception as error:  # noqa: BLE001
        cause = f"{type(error).__name__}: {error}"
        raise SettingError(
            f"TERANGA_GRAPH failed when called with checkpointer= ({cause})"
        ) from None
    if not (isinstance(graph, CompiledStateGraph) and "messages" in graph.channels):
        raise SettingError("TERANGA_GRAPH must return a compiled graph whose state has `messages`")
    return graph


def _own_retriever(settings: Settings) -> Retriever | None:
    for named in imported("TERANGA_RETRIEVER", settings.retriever, settings.shop_dir):
        if isinstance(named, type) or not (callable(named) or isinstance(named, Runnable)):
            raise SettingError(
                "TERANGA_RETRIEVER names neither a retriever's instance nor a function"
            )
        return cast("Retriever", named)
    return None


def own_tools(parts: Parts) -> list[BaseTool]:
    tools = imported("TERANGA_TOOLS", parts.settings.tools, parts.settings.shop_dir)
    if not all(isinstance(tool, BaseTool) for tool in tools):
        raise SettingError("TERANGA_TOOLS names something that is not a LangChain tool")
    return tools


def _model(parts: Parts, library: Library, toolbox: Toolbox) -> Model:
    settings = parts.settings
    if settings.model_name == "local":
        return Local(library)
    hosted = hosted_model(settings, library.current)
    return Fallback(
        hosted,
        Local(library),
        settings.model_timeout,
        probe=lambda: hosted.try_out(toolbox.available()),
        may_spend=partial(may_spend, parts),
        report=partial(heartbeats.report_model, parts.redis),
        on_local=library.need_encoder,
    )


def hosted_model(settings: Settings, local: Callable[[], LocalModel]) -> Hosted:
    provider, _, model = settings.model_name.partition(":")
    # Retries are left to `Fallback`, which bounds a whole turn.
    options: dict[str, Any] = {"timeout": settings.model_timeout, "max_retries": 0}
    try:
        if provider == "openai":
            options |= _openai_options(model)
        chat: BaseChatModel = init_chat_model(settings.model_name, **options)
    except ImportError:
        raise SettingError(
            f"TERANGA_MODEL needs a package: pip install langchain-{provider.replace('_', '-')}"
        ) from None
    except ValueError:
        raise SettingError(
            "TERANGA_MODEL names an unknown provider, or its key is not set"
        ) from None
    completions = options.get("use_responses_api") is False
    method = settings.structured_output if completions else "function_calling"
    return Hosted(Caller(chat, method), local)


def _openai_options(model: str) -> dict[str, Any]:
    """Choose the API and the least reasoning, from what LangChain knows of the model.

    Chat Completions, which is all that other servers speak, takes tools only with no reasoning.
    """
    from langchain_openai import ChatOpenAI

    key = os.environ.get("OPENAI_API_KEY") or NO_KEY
    known = ChatOpenAI(model=model, api_key=SecretStr(key)).profile or {}
    least = next(iter(known.get("reasoning_effort_levels", [])), None)
    responses = least not in {None, "none"}
    return {"api_key": key, "reasoning_effort": least, "use_responses_api": responses}
