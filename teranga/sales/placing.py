"""Places, changes or cancels an order for its customer, inside the caller's transaction."""

from sqlalchemy import Connection

from teranga.domain.approvals import Approval, Result
from teranga.domain.basket import Basket, Sale
from teranga.domain.orders import OPEN, Order
from teranga.domain.profile import Profile
from teranga.review import alerts
from teranga.review.approvals import hold
from teranga.store import approvals, events, orders
from teranga.store.lease import StaleError


def sell(
    connection: Connection,
    conversation_id: int,
    sale: Sale,
    profile: Profile,
    now: float,
    pay_url: str | None = None,
) -> Order:
    """Raise `StaleError` if another customer has taken the stock, so that the turn runs again."""
    order = orders.get(connection, sale.order) if sale.order else None
    if order and sale.proposal:
        _propose(connection, order, sale, profile, now)
        return order
    if order:
        order = _change(connection, order, sale.basket, now)
        alerts.tell_of_order(connection, "order_changed", order, now)
    elif basket := sale.basket:
        values = {"conversation_id": conversation_id, "currency": profile.currency.code}
        values |= {"pay_url": pay_url, "pay_token": pay_url and pay_url.rpartition("/")[2]}
        order = orders.create(connection, basket.lines, **values, **_terms(basket), created_at=now)
        events.add(connection, "order.created", order, now)
        alerts.tell_of_order(connection, "order", order, now)
    if order is None or not all(x.allows(orders.held(connection, x.since)) for x in sale.limits):
        raise StaleError
    return order


def carry_out(connection: Connection, approval: Approval, now: float) -> Result:
    """Make the change that staff have accepted. One that they edited is words, and left to them."""
    sale = Sale.model_validate(approval.details["sale"])
    order = orders.get(connection, sale.order or 0)
    if approval.status != "accepted" or not order or order.status not in OPEN:
        return "task"
    if order.payment == "paid" and sale.basket and sale.basket.total != order.total:
        return "task"  # money is owed one way or the other
    _change(connection, order, sale.basket, now, agent=approval.decided_by)
    return "done"


def _change(
    connection: Connection, order: Order, basket: Basket | None, now: float, **by: str | None
) -> Order:
    if basket:
        order = orders.change(connection, order, basket.lines, **_terms(basket), **by)
    else:
        order = orders.change(connection, order, (), status="cancelled", closed_at=now, **by)
    events.add(connection, "order.changed" if basket else "order.cancelled", order, now)
    return order


def _propose(
    connection: Connection, order: Order, sale: Sale, profile: Profile, now: float
) -> None:
    """Her latest wish replaces one that still waits."""
    for earlier in approvals.unfinished(connection, order.conversation_id):
        if earlier.status == "pending" and earlier.details.get("sale", {}).get("order") == order.id:
            approvals.change(connection, earlier, status="cancelled", due_at=now)
    args = {"order": order.reference, "change": sale.proposal}
    details = {"sale": sale.model_dump(mode="json")}
    hold(connection, order.conversation_id, "change_order", args, profile, now, details=details)


def _terms(basket: Basket) -> dict[str, object]:
    return {
        "place": basket.place,
        "street": basket.address if basket.place else None,
        "phone": basket.phone,
        "note": basket.note,
        "delivery_fee": basket.delivery_fee or 0,
        "total": basket.total,
    }
