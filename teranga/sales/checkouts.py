"""Payments through a provider: an order's link, its checkouts, and their lookups."""

import logging
import secrets
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from redis import RedisError
from sqlalchemy import Connection

from teranga.adapters.payments.provider import Bill, Provider, Standing
from teranga.domain.delivery import SendError
from teranga.domain.messages import CHORE_CHANNEL, STORED_CHANNELS, Address
from teranga.domain.orders import Order
from teranga.domain.transfers import Fault, Transfer
from teranga.review import alerts
from teranga.review.handover import hand_over
from teranga.sales.book import OrderBook
from teranga.store import events, orders, transfers
from teranga.store.lease import Lease

PAYMENTS = Address(CHORE_CHANNEL, "payments")
# How often an open checkout is looked up, in case its notice is lost.
POLL_SECONDS = 40
# A provider that does not answer is asked for this long past a checkout's end, less and less often.
GIVE_UP_SECONDS = 7 * 24 * 3600
# A checkout with less time left than this is not offered again.
_TIME_TO_PAY_SECONDS = 300
_AT_ONCE = 8
_ORIGIN = "teranga:origin"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkouts:
    book: OrderBook
    providers: Mapping[str, Provider]
    public_url: str | None
    local_url: str

    def offered(self, currency: str) -> list[Provider]:
        return [provider for provider in self.providers.values() if provider.currency == currency]

    def note_origin(self, origin: str) -> None:
        """With no public address set, links use the one that a channel's provider has called."""
        if self.providers and not self.public_url:
            self.book.mailboxes.redis.set(_ORIGIN, origin)

    def new_link(self, channel: str, currency: str) -> str | None:
        """None with no provider, or no address that this channel's customers could open."""
        if not self.offered(currency):
            return None
        called = None if self.public_url else self.book.mailboxes.redis.get(_ORIGIN)
        origin = self.public_url or (called.decode() if isinstance(called, bytes) else called)
        origin = origin or (self.local_url if channel in STORED_CHANNELS else None)
        return origin and f"{origin.rstrip('/')}/pay/{secrets.token_urlsafe(12)}"

    def reusable(self, order: Order, provider: Provider) -> str | None:
        """The page of a checkout that is still good for what the order now costs."""
        soon = self.book.database.now() + _TIME_TO_PAY_SECONDS
        for one in reversed(order.transfers):
            is_same = (one.provider, one.status, one.amount) == (provider.name, "open", order.total)
            if is_same and (one.expires_at or 0) > soon:
                return one.url
        return None

    def open(self, order: Order, provider: Provider) -> str:
        """Make a checkout, and return its page. It is stored before anyone can learn of it."""
        link, reference = order.pay_url or "", f"{order.reference}-{secrets.token_hex(6)}"
        notice_url = f"{link.rpartition('/pay/')[0]}/webhooks/{provider.name}"
        shop, back = self.book.profile().name, f"{link}/done"
        made = provider.create(
            Bill(reference, order.total, shop, order.reference, back, notice_url)
        )
        ours = {"status": "open", "amount": order.total, "reference": reference}
        theirs = {"provider": provider.name, "provider_id": made.id, "url": made.url}
        with self.book.database.write(order.address) as connection:
            now = self.book.database.now()
            times = {"expires_at": now + made.lasts_seconds, "due_at": now + POLL_SECONDS}
            transfers.add(connection, order.id, now, **ours, **theirs, **times)
        return made.url

    def look_soon(self, **equal: object) -> None:
        """Keep, in SQL, a reason to look these checkouts up."""
        with self.book.database.write() as connection:
            transfers.look_again(connection, self.book.database.now(), **equal)
        with suppress(RedisError):
            self.book.mailboxes.wake(PAYMENTS)

    def look_up_due(self, lease: Lease) -> None:
        database = self.book.database
        with database.read() as connection:
            due = transfers.due(connection, database.now(), _AT_ONCE * 2)
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            standings = list(pool.map(self._look_up, due))
        for transfer, standing in zip(due, standings, strict=True):
            with database.write() as connection:
                lease.check()
                order = orders.get(connection, transfer.order_id)
                # A notice that came during the lookup has made it due again.
                if not order or transfer not in order.transfers:
                    continue
                if not (standing and standing.status == "paid"):
                    _wait(connection, transfer, standing, database.now())
                    continue
                self._receive(connection, order, transfer, standing)
            self.book.announce(order)

    def _look_up(self, transfer: Transfer) -> Standing | None:
        try:
            provider = self.providers.get(transfer.provider or "")
            return provider.look_up(transfer.provider_id or "") if provider else None
        except SendError as error:
            log.warning("no lookup", extra={"provider": transfer.provider, "error": str(error)})
            return None

    def _receive(
        self, connection: Connection, order: Order, transfer: Transfer, paid: Standing
    ) -> None:
        now, fault = self.book.database.now(), _fault(order, transfer, paid)
        came = {"amount": paid.amount, "proof": paid.transaction, "fault": fault}
        transfers.change(connection, transfer, status="paid", due_at=None, **came)
        if fault:
            profile = self.book.profile()
            news = [] if fault == "by_hand" else ["payment_to_check"]  # she was thanked for it
            hand_over(
                connection, order.conversation_id, "payment", profile, now, announced=bool(news)
            )
            self.book.tell(connection, order, news, None)
        else:
            order = orders.change(connection, order, payment="paid")
            events.add(connection, "order.paid", order, now)
            alerts.tell_of_order(connection, "order_paid", order, now)
            self.book.tell(connection, order, ["now_paid"], None)


def _fault(order: Order, transfer: Transfer, paid: Standing) -> Fault | None:
    if paid.reference != transfer.reference:
        return "mismatch"
    if order.payment in {"paid", "refunded"}:
        has_another = any(other.status in {"paid", "refunded"} for other in order.transfers)
        return "second" if has_another or order.payment == "refunded" else "by_hand"
    if order.status == "cancelled":
        return "cancelled"
    return None if (paid.amount, paid.currency) == (order.total, order.currency) else "wrong_amount"


def _wait(connection: Connection, transfer: Transfer, seen: Standing | None, now: float) -> None:
    overdue = now - (transfer.expires_at or 0)
    if (seen and seen.status == "ended") or overdue > GIVE_UP_SECONDS:
        transfers.change(connection, transfer, status="ended", due_at=None)
    else:
        transfers.change(connection, transfer, due_at=now + max(POLL_SECONDS, overdue / 10))
