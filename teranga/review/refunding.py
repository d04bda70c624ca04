"""Ties a refund to the order and the payment that it gives back."""

from sqlalchemy import Connection

from teranga.domain.approvals import Approval
from teranga.domain.money import Currency
from teranga.domain.orders import Order
from teranga.domain.refunds import amount_of, is_same_order, order_named
from teranga.domain.transfers import Transfer
from teranga.store import events, orders, transfers


def payment_refunded_by(connection: Connection, refund: Approval) -> Transfer | None:
    """The provider's payment that it gives back whole. One that should not have come goes first."""
    order, amount = _order_and_amount(connection, refund)
    whole = [
        x for x in (order.transfers if order else ()) if (x.status, x.amount) == ("paid", amount)
    ]
    return min(whole, key=lambda transfer: transfer.fault is None, default=None)


def record_refund(connection: Connection, refund: Approval, now: float) -> None:
    """Once it is made, by whatever means."""
    order, amount = _order_and_amount(connection, refund)
    if payment := payment_refunded_by(connection, refund):
        transfers.change(connection, payment, status="refunded")
    is_extra = payment and payment.fault
    if order and (order.payment, order.total) == ("paid", amount) and not is_extra:
        events.add(
            connection, "order.refunded", orders.change(connection, order, payment="refunded"), now
        )


def _order_and_amount(connection: Connection, refund: Approval) -> tuple[Order | None, int | None]:
    """Only this customer's own orders count. With no amount, a refund is of the whole order."""
    named = order_named(refund.args)
    for order in (
        orders.of(connection, refund.conversation_id, 200) if refund.action == "refund" else ()
    ):
        if is_same_order(named, order.reference) or named == str(order.id):
            is_whole = refund.args.get("amount") is None
            return order, order.total if is_whole else amount_of(
                refund.args, Currency(order.currency)
            )
    return None, None
