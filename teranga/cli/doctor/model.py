"""Checks the hosted model, by the calls that an answer makes, and the local one's encoder."""

import os
from collections.abc import Iterator
from contextlib import suppress

from config.settings import NO_KEY, Settings
from teranga.app.parts import Parts
from teranga.cli.doctor.findings import Finding, fault, ok, warning
from teranga.knowledge.local.encoder_files import EncoderFiles

_SHAPE = "Try the other TERANGA_STRUCTURED_OUTPUT, or another TERANGA_MODEL."
_REMEDIES = {
    "wrong shape": _SHAPE,
    "too slow": "Raise TERANGA_MODEL_TIMEOUT, up to 55, or choose a faster model.",
    "HTTP 400": _SHAPE,
    "HTTP 401": "Mend the provider's key, such as OPENAI_API_KEY.",
    "HTTP 403": "Give the key, such as OPENAI_API_KEY, access to this model.",
    "HTTP 404": "Mend TERANGA_MODEL, or the path in OPENAI_BASE_URL.",
    "HTTP 429": "Check the account's credit and rate limit with the provider.",
}


def model(parts: Parts) -> Iterator[Finding]:
    settings = parts.settings
    if settings.tools:
        from teranga.app.assistant import own_tools

        yield ok(f"{len(own_tools(parts))} tools of the shop's own")
    if settings.model_name != "local":
        yield _hosted(parts)
    elif os.environ.get("OPENAI_BASE_URL") and not settings.model:
        yield warning(
            "OPENAI_BASE_URL is set with neither a key nor a model, so the local one answers",
            "Set TERANGA_MODEL=openai:NAME, and OPENAI_API_KEY if the server wants one.",
        )
    else:
        yield ok("the local model answers")
    yield from _shutdowns(settings)


def _hosted(parts: Parts) -> Finding:
    from graphs.fallback import cause_of
    from graphs.tools import Toolbox
    from teranga.app.assistant import hosted_model, own_tools
    from teranga.domain.time_limit import within
    from teranga.knowledge.library import Library
    from teranga.knowledge.profile_file import EXAMPLE_SHOP

    name, library = parts.settings.model_name, Library(EXAMPLE_SHOP)
    hosted = hosted_model(parts.settings, library.current)
    tools = Toolbox(library, extra=own_tools(parts)).tools
    try:
        within(2 * parts.settings.model_timeout, lambda: hosted.try_out(tools))
    except Exception as error:  # noqa: BLE001 - each provider's client has its own errors
        cause = cause_of(error)
        remedy = _REMEDIES.get(cause, "Check OPENAI_BASE_URL, the network and the provider.")
        return fault(f"the model {name} fails ({cause}), so the local one answers", remedy)
    return ok(f"{name} answers, with tools")


def _shutdowns(settings: Settings) -> Iterator[Finding]:
    chosen = {
        "TERANGA_MODEL": settings.model_name,
        "TERANGA_TRANSCRIBER": settings.transcriber_name,
    }
    for setting, name in chosen.items():
        provider, _, model = name.partition(":")
        if provider == "openai" and (day := _shutdown_date(model)):
            yield warning(f"{name} shuts down on {day}", f"Change {setting} before then.")


def _shutdown_date(model: str) -> str | None:
    from openai import OpenAI

    with suppress(Exception):  # other servers may have no such route, or answer anything
        key = os.environ.get("OPENAI_API_KEY") or NO_KEY
        return OpenAI(api_key=key, timeout=5, max_retries=0).models.retrieve(model).shutdown_date
    return None


def encoder(parts: Parts) -> Iterator[Finding]:
    chosen = parts.settings.encoder
    if chosen == "off":
        yield ok("it is off: answers match on spelling alone")
    elif (EncoderFiles.cached() if isinstance(chosen, str) else EncoderFiles(chosen)).ready:
        yield ok("it is ready")
    else:
        remedy = "Run `teranga encoder`, or let a worker fetch it."
        yield warning("it is not here yet: answers match on spelling alone", remedy)
