"""Turns the errors that routes raise into HTTP responses."""

from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from teranga.domain.limits import BadInputError, storable
from teranga.review.refusals import ConflictError, NotFoundError
from teranga.store.outages import OUTAGES


class Refusal(BaseModel):
    detail: str


_MEANINGS = {
    400: "The body is not JSON, or is nested too deep",
    401: "The token is missing or wrong",
    404: "There is no such thing",
    408: "The body came too slowly",
    409: "Something else happened first",
    413: "The body is too large",
    422: "A value is missing, wrong or unknown",
    503: "A part of the service does not answer",
}


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """These refusals, or else all of them, for the OpenAPI document."""
    return {s: {"model": Refusal, "description": _MEANINGS[s]} for s in statuses or _MEANINGS}


def explain_errors(app: FastAPI) -> None:
    statuses = {BadInputError: 422, NotFoundError: 404, ConflictError: 409, ClientDisconnect: 400}
    for kind, status in statuses.items():
        app.add_exception_handler(kind, _saying_why(status))
    for outage in OUTAGES:
        app.add_exception_handler(outage, _unavailable)
    app.add_exception_handler(RequestValidationError, _invalid)


def _saying_why(status: int) -> Callable[[Request, Exception], Awaitable[Response]]:
    async def respond(_request: Request, error: Exception) -> Response:
        return JSONResponse({"detail": str(error)}, status)

    return respond


async def _unavailable(_request: Request, _error: Exception) -> Response:
    return JSONResponse({"detail": "storage is unavailable: try again"}, 503, {"Retry-After": "2"})


async def _invalid(_request: Request, error: Exception) -> Response:
    """FastAPI's own response echoes the input, which may not even be encodable."""
    faults = error.errors() if isinstance(error, RequestValidationError) else []
    detail = "; ".join(
        f"{'.'.join(map(str, fault['loc'][:2]))}: {fault['msg']}" for fault in faults
    )
    # The name of an unknown field is the caller's own text.
    return JSONResponse({"detail": storable(detail[:1000])}, 422)
