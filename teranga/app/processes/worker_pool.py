"""Several worker processes that share one copy of the libraries and of the encoder."""

import gc
from collections.abc import Callable
from functools import partial
from importlib import import_module

from config.settings import Settings, load_settings
from teranga.app.assistant import encoder_files
from teranga.app.errors import explained
from teranga.app.logs import set_up_logs
from teranga.app.processes.supervisor import Child, Fork, stop, stop_signal, watch
from teranga.knowledge.free_memory import return_free_memory
from teranga.knowledge.local.encoder import loaded
from teranga.knowledge.local.frequencies import frequencies
from teranga.knowledge.local.trained import shipped
from worker.process import STOP_WITHIN_SECONDS


def run_pool(processes: int, work: Callable[[], None]) -> None:
    settings = load_settings()
    set_up_logs(settings.log_level)
    _load_what_is_shared(settings)
    stopping = stop_signal()
    children = [Child("worker", partial(Fork, explained()(work))) for _ in range(processes)]
    try:
        watch(children, until=stopping.is_set)
    finally:
        stop(children, STOP_WITHIN_SECONDS + 1)


def _load_what_is_shared(settings: Settings) -> None:
    import_module("teranga.app.worker")
    if settings.model_name.startswith("openai:"):
        for name in ("langchain_openai", "openai.resources.chat"):
            import_module(name)
    files = encoder_files(settings) if settings.model_name == "local" else None
    if files and files.ready:
        loaded(files)
    shipped(encoder=bool(files and files.ready))
    frequencies()
    return_free_memory()
    gc.freeze()  # a collection writes to each object, which would copy its page
