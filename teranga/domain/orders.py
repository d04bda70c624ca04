"""An order: a basket that its customer has confirmed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from teranga.domain.catalogue import Line
from teranga.domain.messages import Address
from teranga.domain.transfers import Transfer

OrderStatus = Literal["new", "accepted", "on_the_way", "delivered", "cancelled"]
Payment = Literal["unpaid", "claimed", "paid", "refunded"]

# In order. Staff may skip forward, and cancel from any of the open ones.
STEPS: tuple[OrderStatus, ...] = ("new", "accepted", "on_the_way", "delivered")
OPEN = STEPS[:-1]
# What staff may make of each state of a payment.
PAYMENT_MOVES: dict[Payment, tuple[Payment, ...]] = {
    "unpaid": ("claimed", "paid"),
    "claimed": ("paid", "unpaid"),
    "paid": ("refunded",),
    "refunded": (),
}
# Stands for an order's reference in a reply, until the commit gives it one.
UNNUMBERED = "C-…"


@dataclass(frozen=True)
class Order:
    id: int
    conversation_id: int
    channel: str
    customer: str
    name: str | None
    status: OrderStatus
    payment: Payment
    lines: list[Line]
    # None for a pick-up.
    place: str | None
    street: str | None
    # Given when the channel has none.
    phone: str | None
    note: str
    delivery_fee: int
    total: int
    currency: str
    # The agent who last moved it. None while only the customer has.
    agent: str | None
    created_at: float
    closed_at: float | None
    # Teranga's own link, which leads to a provider's page, and the secret that ends it.
    pay_url: str | None = None
    pay_token: str | None = None
    transfers: Sequence[Transfer] = ()

    @property
    def reference(self) -> str:
        return f"C-{self.id}"

    @property
    def address(self) -> Address:
        return Address(self.channel, self.customer)

    @property
    def is_hers_to_change(self) -> bool:
        """Past this, a change or a cancellation waits for an approval."""
        return self.status == "new" and self.payment == "unpaid"

    @property
    def is_owed(self) -> bool:
        return self.status != "cancelled" and self.payment in {"unpaid", "claimed"}

    def may_become(self, status: OrderStatus) -> bool:
        if self.status not in OPEN:
            return False
        return status == "cancelled" or STEPS.index(status) > STEPS.index(self.status)
