"""Checks the hosted model, by one short call, and the local one's encoder."""

from collections.abc import Iterator

from cli.doctor.findings import Finding, fault, ok, warning
from cli.parts import Parts
from teranga.domain.profile import Profile
from teranga.knowledge.local.encoder_files import EncoderFiles

_SHAPE = "Try the other TERANGA_STRUCTURED_OUTPUT, or another TERANGA_MODEL."
_REMEDIES = {
    400: _SHAPE,
    401: "Mend the provider's key, such as OPENAI_API_KEY.",
    403: "Give the key, such as OPENAI_API_KEY, access to this model.",
    404: "Mend TERANGA_MODEL, or the path in OPENAI_BASE_URL.",
    429: "Check the account's credit and rate limit with the provider.",
}


def model(parts: Parts) -> Iterator[Finding]:
    name = parts.settings.model_name
    if parts.settings.tools:
        from cli.assistant import own_tools

        yield ok(f"{len(own_tools(parts))} tools of the shop's own")
    if name == "local":
        yield ok("the local model answers")
        return
    from cli.assistant import hosted_model
    from graphs.hosted import NonsenseError
    from graphs.model import Question

    hosted = hosted_model(parts.settings, Profile)
    try:
        hosted.classify(Question("Bonjour"))
    except NonsenseError:
        yield fault(f"{name} answers, but not in the shape that was asked for", _SHAPE)
    except Exception as error:  # noqa: BLE001 - each provider's client has its own errors
        status = getattr(error, "status_code", 0)
        cause = f"HTTP {status}" if status else type(error).__name__
        remedy = _REMEDIES.get(status, "Check OPENAI_BASE_URL, the network and the provider.")
        yield fault(f"the model {name} fails ({cause}), so the local one answers", remedy)
    else:
        yield ok(f"{name} answers")


def encoder(parts: Parts) -> Iterator[Finding]:
    chosen = parts.settings.encoder
    if chosen == "off":
        yield ok("it is off: answers match on spelling alone")
    elif (EncoderFiles.cached() if isinstance(chosen, str) else EncoderFiles(chosen)).ready:
        yield ok("it is ready")
    else:
        remedy = "Run `teranga encoder`, or let a worker fetch it."
        yield warning("it is not here yet: answers match on spelling alone", remedy)
