"""What a channel has to provide. Only `verify`, `parse` and `send` are required."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from hmac import compare_digest
from typing import Self

from teranga.adapters.splitting import split
from teranga.domain.delivery import WINDOW_SECONDS, Receipt, RefusedError, SendError
from teranga.domain.limits import BadInputError
from teranga.domain.media import File
from teranga.domain.messages import STORED_CHANNELS, Address, Inbound, Option
from teranga.domain.phones import canonical_phone


@dataclass(frozen=True)
class Webhook:
    """A provider's request, untouched. Header names are in lower case."""

    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)
    query: str = ""
    # The address that the provider called, as it saw it, with the raw query.
    url: str = ""
    # What follows the channel's name in the path, if anything.
    secret: str = ""


@dataclass
class Parsed:
    messages: list[Inbound] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    # What needs no answer but changes the conversation. Each has its `notice` set.
    notices: list[Inbound] = field(default_factory=list)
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
    # A menu. `text` already lists it by number, so a channel with no buttons ignores this.
    options: Sequence[Option] = ()
    # The label of the button that opens a list of the options.
    options_label: str = ""


class Adapter(ABC):
    # The channel's name, and the last part of its webhook's path.
    name: str
    max_length: int = 4096
    # If not, a file's words follow it as a message of their own.
    takes_captions = True
    # On a channel with a window, for how many seconds a person may still answer.
    staff_window = WINDOW_SECONDS
    # The body and the media type of the response to an accepted webhook.
    acknowledgement: tuple[bytes, str | None] = (b"", None)

    @abstractmethod
    def verify(self, webhook: Webhook) -> bool:
        """Whether the request really comes from the provider."""

    @abstractmethod
    def parse(self, webhook: Webhook) -> Parsed:
        """Kinds of event that need no answer give an empty result, not an error."""

    @abstractmethod
    def send(self, outgoing: Outgoing) -> str:
        """Return the provider's id for the message, or raise a kind of `SendError`."""

    def handshake(self, query: Mapping[str, str]) -> str | None:
        """The body that proves this webhook is ours, or None to refuse."""
        return None

    def check_account(self) -> bool:
        """Whether the provider confirms the credentials, with no message sent.

        Raise `AccountError` if it refuses them, and `RetryLaterError` if it is out of reach.
        """
        return False

    def error_for(self, code: str) -> SendError:
        """Say what the code of a `failed` status means, as `send` would have by raising it."""
        return RefusedError(code)

    def phone(self, customer: str) -> str | None:
        """The number that the provider vouches for, with its `+`. It unlocks the orders."""
        return None

    def parts(self, customer: str, text: str, *, from_bot: bool) -> list[str]:
        """The texts to send for a reply, in order. The same reply must give the same parts."""
        return split(text, self.max_length)

    def show_typing(self, message: Inbound) -> None:
        """Show that this message is being worked on. A failure is ignored."""
        return

    def files(self, message: Inbound) -> Iterator[File]:
        """Fetch what a message with a `media` detail points to, or raise `MediaError`."""
        return iter(())

    def send_file(self, customer: str, file: File, caption: str) -> str:
        """Send a photo, a voice note or a document. Like `send`, it returns the provider's id."""
        raise RefusedError("no files")

    def needs_start(self, customer: str) -> bool:
        """Whether an opt-out lasts until START, and not just until the customer writes again."""
        return False

    def has_window(self, customer: str) -> bool:
        """Whether free text is allowed only for 24 hours after the customer last wrote."""
        return False

    def for_staff(self) -> Self:
        """The adapter that sends a person's reply once the 24 hours are over."""
        return self

    @property
    def has_template(self) -> bool:
        return False

    def send_template(self, customer: str) -> str | None:
        """Send the shop's template, which invites them to write again. Return its id if known."""
        raise RefusedError("no template")


def phone_of(address: Address, adapters: Mapping[str, Adapter], country: str) -> str | None:
    """A customer's phone, known from the channel alone. An API caller is trusted to give it."""
    if address.channel == "api":
        # With no country, so only a whole number counts: a national one may be a CRM's id.
        return canonical_phone(address.customer)
    adapter = adapters.get(address.channel)
    vouched = adapter.phone(address.customer) if adapter else None
    return canonical_phone(vouched or "", country)


def carries_files(channel: str, adapters: Mapping[str, Adapter]) -> bool:
    adapter = adapters.get(channel)
    has_its_own = adapter is not None and type(adapter).send_file is not Adapter.send_file
    return has_its_own or channel in STORED_CHANNELS


def same_secret(given: str, expected: str) -> bool:
    """Compare in constant time, as bytes: `compare_digest` raises on text that is not ASCII."""
    return compare_digest(given.encode(errors="replace"), expected.encode())
