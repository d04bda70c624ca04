"""Lets the script post a form itself, and so keep the page when the server cannot be reached."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send


class ScriptedForms:
    """Turns a redirect into 200, as a script cannot read where a redirect leads."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def plain(message: Message) -> None:
            await send({**message, "status": 200} if message.get("status") == 303 else message)

        is_scripted = (b"x-scripted", b"1") in scope.get("headers", ())
        await self._app(scope, receive, plain if is_scripted else send)
