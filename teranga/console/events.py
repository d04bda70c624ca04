"""Tells open pages when to look again. The stream itself carries nothing of the shop's."""

import time
from collections.abc import AsyncIterator

from fastapi import APIRouter, Depends, Response
from fastapi.responses import StreamingResponse

from teranga.console.conversation import ConversationPage
from teranga.console.live import Live
from teranga.console.pages import Pages
from teranga.store.changes import Change

# The browser then reconnects, which checks its login again.
_STREAM_SECONDS = 300
_PING_SECONDS = 20


def event_routes(pages: Pages, page: ConversationPage, live: Live) -> APIRouter:
    router = APIRouter()

    async def stream(key: str | None) -> AsyncIterator[str]:
        def wanted(change: Change) -> bool:
            # A step of the graph stores nothing, so there is nothing new to draw.
            return not change.step and (change.ticket or change.conversation == key)

        ends = time.monotonic() + _STREAM_SECONDS
        with live.watch(wanted) as watch:
            # Something may have changed between the page's load and now.
            yield "retry: 2000\ndata: look\n\n"
            while time.monotonic() < ends:
                yield "data: look\n\n" if await watch.next(_PING_SECONDS) else ":\n\n"

    @router.get("/events", dependencies=[Depends(pages.agent)])
    def events(conversation: int | None = None) -> Response:
        key = page.find(conversation)[0].address.key if conversation else None
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        return StreamingResponse(stream(key), media_type="text/event-stream", headers=headers)

    return router
