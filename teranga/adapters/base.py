"""What a channel has to provide."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from hmac import compare_digest

from teranga.domain.delivery import Receipt
from teranga.domain.limits import BadInputError
from teranga.domain.messages import Address, Inbound
from teranga.domain.phones import canonical_phone


@dataclass(frozen=True)
class Webhook:
    """A provider's request, untouched. Header names are in lower case."""

    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)
    query: str = ""


@dataclass
class Parsed:
    messages: list[Inbound] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    malformed: int = 0

    @contextmanager
    def item(self) -> Iterator[None]:
        """Read one item of a batch, so that a malformed one does not cost its neighbours."""
        try:
            yield
        except (BadInputError, LookupError, TypeError, AttributeError):
            self.malformed += 1


@dataclass(frozen=True)
class Outgoing:
    """One call to the provider. `reference` should come back in its statuses, if it can."""

    customer: str
    text: str
    reference: str | None = None


class Adapter(ABC):
    # The channel's name, and the last part of its webhook's path.
    name: str
    max_length: int

    def handshake(self, query: Mapping[str, str]) -> str | None:  # noqa: ARG002
        """The body that proves this webhook is ours, or None to refuse."""
        return None

    def phone(self, customer: str) -> str | None:  # noqa: ARG002
        """The number that the provider vouches for, with its `+`. It unlocks the orders."""
        return None

    @abstractmethod
    def verify(self, webhook: Webhook) -> bool:
        """Whether the request really comes from the provider."""

    @abstractmethod
    def parse(self, webhook: Webhook) -> Parsed:
        """Kinds of event that need no answer give an empty result, not an error."""

    @abstractmethod
    def send(self, outgoing: Outgoing) -> str:
        """Return the provider's id for the message, or raise a kind of `SendError`."""


def phone_of(address: Address, adapters: Mapping[str, Adapter], country: str) -> str | None:
    """A customer's phone, known from the channel alone. An API caller is trusted to give it."""
    adapter = adapters.get(address.channel)
    vouched = adapter.phone(address.customer) if adapter else None
    return canonical_phone(address.customer if address.channel == "api" else vouched or "", country)


def same_secret(given: str, expected: str) -> bool:
    """Compare in constant time, as bytes: `compare_digest` raises on text that is not ASCII."""
    return compare_digest(given.encode(errors="replace"), expected.encode())
