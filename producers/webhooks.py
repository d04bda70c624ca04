"""Providers' webhooks. A 2xx means that everything usable in the body is kept."""

import logging
from collections.abc import Callable, Mapping

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from producers.producer import Producer
from teranga.adapters.base import Adapter, Webhook
from teranga.domain.limits import BadInputError

log = logging.getLogger(__name__)


def webhook_routes(
    producer: Producer,
    adapters: Mapping[str, Adapter],
    public_url: str | None = None,
    note_origin: Callable[[str], None] = lambda _: None,
) -> APIRouter:
    router = APIRouter(prefix="/webhooks", include_in_schema=False)

    def adapter_for(channel: str) -> Adapter:
        if channel not in adapters:
            raise HTTPException(404, "this channel is not set up")
        return adapters[channel]

    def receive(adapter: Adapter, webhook: Webhook) -> None:
        if not adapter.verify(webhook):
            raise HTTPException(403, "wrong signature or secret")
        note_origin(webhook.url.partition("/webhooks/")[0])
        parsed = adapter.parse(webhook)
        if parsed.malformed:
            log.warning("malformed", extra={"channel": adapter.name, "items": parsed.malformed})
            if not (parsed.messages or parsed.receipts or parsed.notices):
                raise BadInputError("the body does not have the shape that this provider sends")
        producer.accept_signed([*parsed.messages, *parsed.notices], parsed.receipts)

    @router.get("/{channel}")
    def handshake(channel: str, request: Request) -> Response:
        challenge = adapter_for(channel).handshake(request.query_params)
        if challenge is None:
            raise HTTPException(403, "wrong verify token")
        return PlainTextResponse(challenge)

    @router.post("/{channel}")
    @router.post("/{channel}/{secret:path}")
    async def post(channel: str, request: Request) -> Response:
        adapter = adapter_for(channel)
        query, secret = (
            request.scope["query_string"].decode("latin-1"),
            request.path_params.get("secret", ""),
        )
        url = _origin(request, public_url) + request.scope["path"] + (f"?{query}" if query else "")
        webhook = Webhook(await request.body(), request.headers, query, url, secret)
        await run_in_threadpool(receive, adapter, webhook)
        body, media_type = adapter.acknowledgement
        return Response(body, media_type=media_type)

    return router


def _origin(request: Request, public_url: str | None) -> str:
    """The scheme and host that the provider called. A forged header only spoils a signature."""
    if public_url:
        return public_url.rstrip("/")
    headers = request.headers
    scheme = headers.get("x-forwarded-proto", request.scope["scheme"])
    host = headers.get("x-forwarded-host", headers.get("host", ""))
    return f"{scheme.split(',')[0].strip()}://{host.split(',')[0].strip()}"
