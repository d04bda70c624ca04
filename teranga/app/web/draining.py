"""Lets a proxy learn that this process is stopping, before it closes any connection."""

import asyncio
import math
import time

from fastapi import APIRouter, HTTPException

from teranga.app.web.refusals import documented

# Time for a proxy that asks each second to ask twice.
_NOTICE_SECONDS = 2.5


class Drain:
    def __init__(self) -> None:
        self._asked_at, self._stopping = -math.inf, False

    def routes(self) -> APIRouter:
        router = APIRouter()

        @router.get("/healthz/serving", tags=["health"], responses=documented(503))
        async def serving() -> dict[str, str]:
            """200 until this process is told to stop, then 503. For a proxy to ask each second."""
            self._asked_at = time.monotonic()
            if self._stopping:
                raise HTTPException(503, "this process is stopping")
            return {"status": "ok"}

        return router

    async def give_notice(self) -> None:
        """Go on serving for a moment, if a proxy is watching."""
        self._stopping = True
        if time.monotonic() - self._asked_at < _NOTICE_SECONDS:
            await asyncio.sleep(_NOTICE_SECONDS)
