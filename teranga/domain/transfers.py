"""Money for an order: a provider's checkout, or a customer's word that she has paid."""

from dataclasses import dataclass
from typing import Literal

# Why money that came does not simply pay its order.
# `by_hand`: staff had marked the order paid, for this very money or for other.
Fault = Literal["wrong_amount", "second", "by_hand", "cancelled", "mismatch"]


@dataclass(frozen=True)
class Transfer:
    id: int
    order_id: int
    status: Literal["claimed", "open", "ended", "paid", "refunded"]
    # What was due; once it is paid, what came.
    amount: int
    # These four are a checkout's. `reference` is ours, and new for each.
    provider: str | None
    reference: str | None
    provider_id: str | None
    url: str | None
    # A transaction's id, or a screenshot's digest.
    proof: str | None
    # The message that made the claim, and an earlier order that had the same proof.
    message_seq: int | None
    seen_on: int | None
    fault: Fault | None
    created_at: float
    expires_at: float | None
    # When the provider is next asked about it.
    due_at: float | None

    @property
    def transaction(self) -> str | None:
        return None if (self.proof or "").startswith(SCREENSHOT) else self.proof


SCREENSHOT = "screenshot:"


@dataclass(frozen=True)
class Claim:
    """A customer says that she has paid."""

    order_ids: tuple[int, ...]
    message_id: str
    proof: str | None
