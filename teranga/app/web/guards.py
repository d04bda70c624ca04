"""What a request must pass before any route sees it."""

from contextlib import suppress

from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from teranga.adapters.base import same_secret
from teranga.app.web.bodies import Bodies, TooLargeError
from teranga.console.pages import UPLOADS
from teranga.domain.limits import MAX_BODY_BYTES, BadInputError, parse_json

# Room for the longest text with every character escaped.
MAX_API_BODY_BYTES = 256 * 1024
_NEEDS_TOKEN = ("/v1", "/metrics")


class Guards:
    """The bearer token, then the body's size and speed, then its nesting."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token
        self._bodies = Bodies()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # An upload is too large to hold before the login is checked, so its route bounds it.
        if scope["type"] != "http" or UPLOADS.fullmatch(scope["path"]):
            return await self._app(scope, receive, send)
        headers, api = Headers(scope=scope), scope["path"].startswith(_NEEDS_TOKEN)
        if api and not self._is_authorised(headers):
            challenge = {"WWW-Authenticate": "Bearer"}
            refusal = JSONResponse({"detail": "a valid bearer token is needed"}, 401, challenge)
            return await refusal(scope, receive, send)

        with suppress(ClientDisconnect):
            await self._pass_on(scope, receive, send, is_json=api)
        return None

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send, *, is_json: bool) -> None:
        limit = MAX_BODY_BYTES if scope["path"].startswith("/webhooks/") else MAX_API_BODY_BYTES
        with self._bodies.holding() as body:
            unread, app = True, self._app
            try:
                await self._bodies.read(body, Headers(scope=scope), receive, limit)
                if is_json and body.data:
                    parse_json(bytes(body.data))
            except TooLargeError:
                app = JSONResponse({"detail": f"the body is larger than {limit} bytes"}, 413)
            except TimeoutError:
                closing = {"Connection": "close"}
                app = JSONResponse({"detail": "the body came too slowly"}, 408, closing)
            except BadInputError as error:
                app = JSONResponse({"detail": str(error)}, 400)

            async def replay() -> Message:
                nonlocal unread
                if not unread:
                    return await receive()
                unread = False
                return {"type": "http.request", "body": bytes(body.data)}

            async def answer(message: Message) -> None:
                self._bodies.release(body)  # a stream's response lasts for minutes
                await send(message)

            await app(scope, replay, answer)

    def _is_authorised(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and same_secret(token, self._token)
