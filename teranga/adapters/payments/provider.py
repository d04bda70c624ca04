"""What a payment provider has to do. Every call raises a kind of `SendError` when it fails."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Literal

from teranga.adapters.base import Webhook
from teranga.domain.delivery import InDoubtError, RefusedError


@dataclass(frozen=True)
class Bill:
    """What a checkout is asked for. The amount is in whole francs."""

    reference: str
    amount: int
    shop: str
    description: str
    return_url: str
    notice_url: str


@dataclass(frozen=True)
class Checkout:
    id: str
    url: str
    lasts_seconds: float


@dataclass(frozen=True)
class Standing:
    """What the provider itself says of a checkout."""

    status: Literal["open", "ended", "paid"]
    reference: str | None
    amount: int
    currency: str
    transaction: str | None = None


class Provider(ABC):
    # The last part of its webhook's path, and what a customer calls it.
    name: str
    title: str
    currency = "XOF"
    can_refund = False

    @abstractmethod
    def create(self, bill: Bill) -> Checkout: ...

    @abstractmethod
    def look_up(self, checkout_id: str) -> Standing: ...

    @abstractmethod
    def verify(self, notice: Webhook) -> bool: ...

    @abstractmethod
    def checkout_in(self, notice: Webhook) -> str | None:
        """The id of the checkout that it is about. Nothing else in a notice is believed."""

    @abstractmethod
    def check_keys(self) -> None:
        """Raise `AccountError` if the keys are refused. No money moves."""

    def refund(self, checkout_id: str) -> None:  # noqa: ARG002
        """Give back the whole payment. A repeat must move no more money."""
        raise RefusedError("no refunds")


def francs(amount: object) -> int:
    """Providers write an amount as a number or as text."""
    try:
        return int(Decimal(str(amount)))
    except (InvalidOperation, ValueError, OverflowError):
        raise InDoubtError("no amount") from None
