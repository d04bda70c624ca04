"""`/pay/{token}`, which outlasts any checkout, and `/webhooks/{provider}`."""

import logging
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, Template

from teranga.adapters.base import Webhook
from teranga.adapters.payments.provider import Provider
from teranga.domain.delivery import SendError
from teranga.domain.limits import storable
from teranga.domain.orders import Order
from teranga.domain.paying import ways_by_hand
from teranga.domain.quoting import Quoting
from teranga.sales.checkouts import Checkouts
from teranga.store import conversations, orders
from teranga.store.rates import Rate

# For one order: new checkouts, and lookups that its return page asks for.
TRIES_A_MINUTE = 10
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
}

log = logging.getLogger(__name__)


def payment_routes(checkouts: Checkouts) -> APIRouter:
    router, book = APIRouter(include_in_schema=False), checkouts.book
    tries = Rate(book.mailboxes.redis, "pay", TRIES_A_MINUTE, 60)

    def find(token: str) -> tuple[Order | None, Quoting]:
        with book.database.read() as connection:
            order = orders.by_token(connection, storable(token))
            hers = conversations.get(connection, order.conversation_id) if order else None
        return order, Quoting(book.profile(), hers.language if hers else None)

    @router.get("/pay/{token}")
    def pay(token: str, chosen: str = Query("", alias="with")) -> Response:
        order, say = find(token)
        if not (order and order.is_owed):
            return _settled(order, say)
        offered = checkouts.offered(order.currency)
        meant = [provider for provider in offered if provider.name == chosen] or offered
        if len(meant) > 1:
            return _page(order, say, "pay_choose", offered)
        for provider in meant:
            try:
                if url := checkouts.reusable(order, provider) or (
                    not tries.take(token) and checkouts.open(order, provider)
                ):
                    return RedirectResponse(url, 303, _HEADERS)
            except SendError as error:
                log.warning("no checkout", extra={"provider": provider.name, "error": str(error)})
        return _page(order, say, "pay_unavailable", [x for x in offered if x not in meant])

    @router.get("/pay/{token}/done")
    def come_back(token: str) -> Response:
        """Coming here proves nothing, but is a reason to ask the provider."""
        order, say = find(token)
        if not (order and order.is_owed):
            return _settled(order, say)
        if not tries.take(token, "done"):
            checkouts.look_soon(order_id=order.id, status="open")
        return _page(order, say, "pay_checking", checkouts.offered(order.currency))

    for provider in checkouts.providers.values():
        router.include_router(_notices(checkouts, provider))
    return router


def _notices(checkouts: Checkouts, provider: Provider) -> APIRouter:
    router = APIRouter()

    def receive(notice: Webhook) -> None:
        if not provider.verify(notice):
            raise HTTPException(403, "wrong signature or secret")
        if checkout_id := provider.checkout_in(notice):
            checkouts.look_soon(provider=provider.name, provider_id=storable(checkout_id))

    @router.post(f"/webhooks/{provider.name}")
    async def post(request: Request) -> Response:
        await run_in_threadpool(receive, Webhook(await request.body(), request.headers))
        return Response()

    return router


def _settled(order: Order | None, say: Quoting) -> Response:
    if order is None:
        return _page(None, say, "pay_unknown")
    return _page(order, say, "now_paid" if order.payment == "paid" else "pay_nothing")


def _page(
    order: Order | None, say: Quoting, key: str, providers: Sequence[Provider] = ()
) -> Response:
    about = {"reference": order.reference, "amount": say.money(order.total)} if order else {}
    ways = ways_by_hand(order, say) if order and order.is_owed else []
    html = _template().render(
        say=say, order=order, sentence=say(key, **about), providers=providers, ways=ways
    )
    return HTMLResponse(html, 200 if order else 404, _HEADERS)


@cache
def _template() -> Template:
    source = files(__package__).joinpath("page.html").read_text("utf-8")
    return Environment(autoescape=True).from_string(source)
