"""The routes that the chat's script calls."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from producers.chat.feed import Feed
from producers.chat.limits import Limits
from producers.chat.tokens import Tokens
from producers.producer import Producer
from teranga.domain.limits import checked_text
from teranga.domain.media import INLINE
from teranga.domain.messages import Address, Inbound


class Said(BaseModel):
    # Chosen by the browser, so that a retry is recorded once.
    id: str
    text: str
    choice: str | None = None


def chat_routes(producer: Producer, feed: Feed, tokens: Tokens, limits: Limits) -> APIRouter:
    router = APIRouter(prefix="/chat", include_in_schema=False)

    async def visitor(request: Request) -> Address:
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        if address := tokens.holder(token):
            return address
        raise HTTPException(401, "a visitor's token is needed", {"WWW-Authenticate": "Bearer"})

    async def place(request: Request) -> AsyncIterator[None]:
        with limits.streaming(_host(request)):
            yield

    @router.post("/visitors", status_code=201)
    def new_visitor(request: Request) -> dict[str, str]:
        limits.count("visitors", _host(request))
        return {"token": tokens.issue()}

    @router.post("/messages", status_code=202)
    def say(
        request: Request, said: Said, address: Annotated[Address, Depends(visitor)]
    ) -> dict[str, str]:
        limits.count("messages", _host(request))
        text, details = checked_text(said.text), {"choice": said.choice or ""}
        message = Inbound(address.channel, address.customer, said.id, text=text, details=details)
        producer.accept([message])
        return {"id": said.id}

    @router.get("/events", dependencies=[Depends(visitor), Depends(place)])
    async def events(address: Annotated[Address, Depends(visitor)], after: int = 0) -> Response:
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        return StreamingResponse(feed.stream(address, after), 200, headers, "text/event-stream")

    @router.get("/files/{seq}")
    def file(address: Annotated[Address, Depends(visitor)], seq: int) -> Response:
        """The script makes an address of its own for it, so nothing that can run keeps its type."""
        if (found := feed.file(address, seq)) is None:
            raise HTTPException(404, "there is no such file")
        is_safe = found.bare_type in {*INLINE, "application/pdf"}
        headers = {"Cache-Control": "private, max-age=86400", "Vary": "Authorization"}
        return Response(
            found.data, 200, headers, found.bare_type if is_safe else "application/octet-stream"
        )

    return router


def _host(request: Request) -> str:
    return request.client.host if request.client else ""
