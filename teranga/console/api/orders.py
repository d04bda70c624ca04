"""`/v1/orders`."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel

from teranga.console.api.tickets import ByAgent
from teranga.domain.limits import BadInputError, storable
from teranga.domain.orders import OrderStatus, Payment
from teranga.domain.views import OrderView
from teranga.sales.book import OrderBook
from teranga.store import orders


class OrderMove(ByAgent):
    status: OrderStatus | None = None
    payment: Payment | None = None


class OrderList(BaseModel):
    orders: list[OrderView]


def order_routes(book: OrderBook) -> APIRouter:
    router = APIRouter(prefix="/orders", tags=["orders"])

    @router.get("")
    def list_orders(
        channel: str = "",
        customer: str = "",
        status: OrderStatus | Literal[""] = "",
        before: Annotated[int | None, Query(gt=0, lt=2**63)] = None,
        limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    ) -> OrderList:
        """Newest first. `before` is the id at which the last page ended."""
        whose = {"channel": storable(channel), "customer": storable(customer)}
        with book.database.read() as connection:
            found = orders.listed(connection, limit, **whose, status=status or None, before=before)
        return OrderList(orders=[*map(OrderView.of, found)])

    @router.get("/{order_id}")
    def get_order(order_id: int) -> OrderView:
        """One order."""
        return OrderView.of(book.order(order_id))

    @router.post("/{order_id}")
    def move_order(order_id: int, sent: OrderMove) -> OrderView:
        """Move an order or its payment on, and tell the customer. 409 for a move backwards."""
        if not (sent.status or sent.payment):
            raise BadInputError("give a status or a payment")
        return OrderView.of(book.move(order_id, sent.agent, sent.status, sent.payment))

    return router
