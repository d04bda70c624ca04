"""Says in the agent's language why something did not take effect."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from teranga.console.pages import Pages, StaleFormError, TooLargeError
from teranga.domain.limits import BadInputError
from teranga.domain.refunds import AmountError
from teranga.review import refusals
from teranga.store.outages import OUTAGES

REFUSED = (refusals.ConflictError, refusals.OwnersOnlyError, BadInputError)
_KNOWN: dict[type[Exception], tuple[int, str]] = {
    refusals.OwnersOnlyError: (403, "owners_only"),
    refusals.TakenError: (409, "taken"),
    refusals.ClosedError: (409, "closed"),
    refusals.UnseenMessageError: (409, "unseen"),
    refusals.DecidedError: (409, "decided"),
    refusals.OptedOutError: (409, "opted_out"),
    refusals.WindowClosedError: (409, "window_closed"),
    refusals.FileRefusedError: (409, "file_refused"),
    refusals.EditedError: (409, "edited"),
    refusals.ConflictError: (409, "conflict"),
    refusals.NotFoundError: (404, "not_found"),
    TooLargeError: (413, "too_large"),
    AmountError: (422, "amount"),
    BadInputError: (422, "invalid"),
    RequestValidationError: (422, "invalid"),
    StaleFormError: (403, "stale"),
    **dict.fromkeys(OUTAGES, (503, "unavailable")),
}
EXPLAINED = tuple(_KNOWN)


@dataclass(frozen=True)
class Refusal:
    status: int
    # In the locales' table `refusal`.
    key: str
    name: str | None = None
    # The field that it is shown beside, if the page has it.
    field: str | None = None

    @classmethod
    def of(cls, error: Exception) -> "Refusal":
        status, key = next(known for kind, known in _KNOWN.items() if isinstance(error, kind))
        name = getattr(error, "agent", None)
        return cls(
            status,
            "lapsed" if key == "decided" and not name else key,
            name,
            getattr(error, "field", None),
        )


def as_page(pages: Pages) -> Callable[[Request, Exception], Awaitable[Response]]:
    async def respond(request: Request, error: Exception) -> Response:
        # Shown with no agent, and so with no counts: the database may be what failed.
        request.state.agent = None
        return pages.render(request, "refusal.html", refusal=Refusal.of(error))

    return respond


def unknown_address(pages: Pages) -> Callable[[Request, Exception], Awaitable[Response]]:
    """A person gets a page, and a program the API's JSON."""

    async def respond(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException) and request.url.path.startswith(("/v1", "/webhooks")):
            return await http_exception_handler(request, error)
        status = getattr(error, "status_code", 404)
        return pages.render(request, "refusal.html", refusal=Refusal(status, "not_found"))

    return respond
