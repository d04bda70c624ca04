"""What a request must pass before any route sees it."""

from collections import deque

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from console.teaching.files import UPLOAD_PATH
from teranga.adapters.base import same_secret
from teranga.domain.limits import MAX_BODY_BYTES, BadInputError, parse_json

# Room for the longest text with every character escaped.
MAX_API_BODY_BYTES = 256 * 1024
_NEEDS_TOKEN = ("/v1", "/metrics")


class Guards:
    """The bearer token, then the body's size, then its nesting."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # An upload is too large to hold before the login is checked, so its route bounds it.
        if scope["type"] != "http" or scope["path"] == UPLOAD_PATH:
            return await self._app(scope, receive, send)
        headers, api = Headers(scope=scope), scope["path"].startswith(_NEEDS_TOKEN)
        if api and not self._is_authorised(headers):
            challenge = {"WWW-Authenticate": "Bearer"}
            refusal = JSONResponse({"detail": "a valid bearer token is needed"}, 401, challenge)
            return await refusal(scope, receive, send)

        limit = MAX_BODY_BYTES if scope["path"].startswith("/webhooks/") else MAX_API_BODY_BYTES
        chunks = await _read(headers, receive, limit)
        if chunks is None:
            refusal = JSONResponse({"detail": f"the body is larger than {limit} bytes"}, 413)
            return await refusal(scope, receive, send)
        if api and (body := b"".join(chunk.get("body", b"") for chunk in chunks)):
            try:
                parse_json(body)
            except BadInputError as error:
                return await JSONResponse({"detail": str(error)}, 400)(scope, receive, send)

        async def replay() -> Message:
            return chunks.popleft() if chunks else await receive()

        return await self._app(scope, replay, send)

    def _is_authorised(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and same_secret(token, self._token)


async def _read(headers: Headers, receive: Receive, limit: int) -> deque[Message] | None:
    """The body's chunks, or None as soon as it is known to be too large."""
    if int(headers.get("content-length", 0)) > limit:
        return None
    chunks: deque[Message] = deque()
    while not chunks or chunks[-1].get("more_body"):
        chunks.append(await receive())
        limit -= len(chunks[-1].get("body", b""))
        if limit < 0:
            return None
    return chunks
