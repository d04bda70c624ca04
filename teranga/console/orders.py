"""The Orders page: orders by status, unfinished baskets, and what staff do to an order."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse

from teranga.console.inbox import RowId
from teranga.console.pages import Pages, local_path
from teranga.console.refusals import REFUSED, Refusal
from teranga.domain.orders import OrderStatus, Payment
from teranga.sales.book import OrderBook
from teranga.store import baskets, orders, schema

PAGE = 30
View = Literal["open", "unpaid", "baskets"] | OrderStatus
_FILTERS = {"open": orders.UNFINISHED, "unpaid": orders.UNPAID}


def order_pages(pages: Pages, book: OrderBook) -> APIRouter:
    router = APIRouter(prefix="/orders", dependencies=[Depends(pages.agent)])

    def one(request: Request, order_id: int, refusal: Refusal | None = None) -> Response:
        shown = {"orders": [book.order(order_id)], "here": f"/orders/{order_id}"}
        return pages.render(request, "orders.html", refusal=refusal, **shown)

    @router.get("")
    def listing(request: Request, view: View = "open", before: RowId = None) -> Response:
        with pages.database.read() as connection:
            if view == "baskets":
                left = baskets.latest(connection, PAGE * 3)
                return pages.render(request, "orders.html", view=view, baskets=left)
            chosen = _FILTERS.get(view, schema.orders.c.status == view)
            found = orders.listed(connection, PAGE + 1, chosen, before=before)
        following = f"/orders?view={view}&before={found[PAGE - 1].id}" if found[PAGE:] else None
        return pages.render(
            request, "orders.html", view=view, orders=found[:PAGE], following=following
        )

    @router.get("/{order_id}")
    def show(request: Request, order_id: int) -> Response:
        return one(request, order_id)

    @router.post("/{order_id}")
    def move(
        request: Request,
        agent: Annotated[str, Depends(pages.acting_agent)],
        order_id: int,
        total: Annotated[int, Form()],
        status: Annotated[OrderStatus | None, Form()] = None,
        payment: Annotated[Payment | None, Form()] = None,
        back: Annotated[str, Form()] = "/orders",
    ) -> Response:
        try:
            book.move(order_id, agent, status, payment, seen_total=total)
        except REFUSED as error:
            return one(request, order_id, Refusal.of(error))
        return RedirectResponse(f"{local_path(back)}#order-{order_id}", 303)

    return router
