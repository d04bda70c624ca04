"""What staff may do to an order. Each action is one transaction, and safe to repeat."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from redis import RedisError
from sqlalchemy import Connection

from teranga.adapters.base import Adapter
from teranga.domain.limits import checked_id
from teranga.domain.orders import OPEN, PAYMENT_MOVES, Order, OrderStatus, Payment
from teranga.domain.profile import Profile
from teranga.domain.quoting import Quoting
from teranga.review.reach import check_reachable
from teranga.review.refusals import ConflictError, NotFoundError
from teranga.store import changes, conversations, events, orders, outbox, transfers
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes


@dataclass(frozen=True)
class OrderBook:
    database: Database
    mailboxes: Mailboxes
    profile: Callable[[], Profile]
    adapters: Mapping[str, Adapter]

    def order(self, order_id: int) -> Order:
        with self.database.read() as connection:
            return _existing(connection, order_id)

    def move(
        self,
        order_id: int,
        agent: str,
        status: OrderStatus | None = None,
        payment: Payment | None = None,
        seen_total: int | None = None,
    ) -> Order:
        """Move the order on, and tell its customer. `seen_total` is the one that the agent read."""
        checked_id(agent, "agent")
        with self.database.write() as connection:
            order, now = _existing(connection, order_id), self.database.now()
            if seen_total not in {None, order.total}:
                raise ConflictError("the customer has changed this order")
            news = []
            if payment and payment != order.payment:
                if payment not in PAYMENT_MOVES[order.payment]:
                    raise ConflictError(f"a payment that is {order.payment} cannot be {payment}")
                order = orders.change(connection, order, payment=payment, agent=agent)
                events.add(connection, f"order.{payment}", order, now)
                news.append(f"now_{payment}")
                # Given back by hand, so no approval may send it back through the provider too.
                for transfer in order.transfers if payment == "refunded" else ():
                    if transfer.status == "paid" and transfer.fault in {None, "by_hand"}:
                        transfers.change(connection, transfer, status="refunded")
            if status and status != order.status:
                if not order.may_become(status):
                    raise ConflictError(f"an order that is {order.status} cannot be {status}")
                closed_at = None if status in OPEN else now
                order = orders.change(
                    connection, order, status=status, closed_at=closed_at, agent=agent
                )
                events.add(connection, f"order.{status}", order, now)
                news.append(
                    "now_ready" if status == "on_the_way" and not order.place else f"now_{status}"
                )
            self.tell(connection, order, [key for key in news if key != "now_claimed"], agent)
        self.announce(order)
        return order

    def tell(
        self, connection: Connection, order: Order, news: list[str], agent: str | None
    ) -> None:
        """Queue these sentences for the customer, unless she cannot be written to."""
        conversation, now = (
            conversations.get(connection, order.conversation_id),
            self.database.now(),
        )
        say = Quoting(self.profile(), conversation.language)
        values = {"reference": order.reference, "amount": say.money(order.total)}
        with suppress(ConflictError):
            check_reachable(conversation, self.adapters, now)
            if text := " ".join(say(key, **values) for key in news):
                # As staff's: the bot's own replies are cancelled when someone takes a ticket.
                by = {"author": "agent", "agent": agent, "details": {"order": order.id}}
                outbox.add(connection, conversation, now, None, text=text, **by)

    def announce(self, order: Order) -> None:
        with suppress(RedisError):
            self.mailboxes.wake(order.address)
        changes.announce(self.mailboxes.redis, order.address, ticket=True)


def _existing(connection: Connection, order_id: int) -> Order:
    if order := orders.get(connection, order_id):
        return order
    raise NotFoundError("there is no such order")
