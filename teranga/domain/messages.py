"""Messages, as they arrive and as the transcript keeps them."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypedDict

from teranga.domain.delivery import Status
from teranga.domain.limits import MAX_WEBHOOK_TEXT_LENGTH, BadInputError, checked_id, storable
from teranga.domain.wording import Language

Author = Literal["customer", "bot", "agent"]
Kind = Literal[
    "text", "image", "audio", "video", "document", "sticker", "location", "contact", "order",
    "unsupported",
]  # fmt: skip
Route = Literal["simple", "dispute", "human", "off_topic"]
Outcome = Literal["answered", "clarified", "escalated", "declined"]
Notice = Literal["echo", "opt_out", "opt_in", "retry", "edit", "unsent", "moved", "read"]

# These have no provider: their customers read the transcript, so a stored reply is a sent one.
STORED_CHANNELS = frozenset({"api", "web"})
# The mailboxes of the workers' own chores. No customer may write to one.
CHORE_CHANNEL = "chore"


# The id of the choice, under any menu, that asks for a person.
PERSON = "person"


class Option(TypedDict):
    """A choice on a menu."""

    id: str
    title: str


@dataclass(frozen=True)
class Address:
    """Names one conversation."""

    channel: str
    customer: str

    @classmethod
    def checked(cls, channel: str, customer: object) -> Self:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", channel) or channel == CHORE_CHANNEL:
            raise BadInputError("channel must be a short lower-case name, such as api")
        return cls(channel, checked_id(customer, "customer"))

    @classmethod
    def from_key(cls, key: str) -> Self:
        channel, _, customer = key.partition(":")
        return cls(channel, customer)

    @property
    def key(self) -> str:
        return f"{self.channel}:{self.customer}"


def log_name(message_id: str) -> str:
    """Stands for a message in logs. A WhatsApp id cannot: it encodes the phone number."""
    return hashlib.sha256(message_id.encode()).hexdigest()[:12]


@dataclass
class Inbound:
    """A customer's message, checked and safe to store."""

    channel: str
    customer: str
    id: str
    kind: Kind = "text"
    text: str | None = None
    name: str | None = None
    # What the provider adds. Teranga reads `media` (there is a file to fetch), `choice` (the id
    # of a tapped option), `quotes` (the provider's id of a quoted message), `sent_at` (Unix
    # seconds) and `user_id` (a second id for the customer). It shows staff `filename`, `summary`,
    # `latitude`, `longitude`, `name` and `address`. `metadata` is a program's own, as JSON.
    # `product` (a reference), `advert` (its words), `link` and `ref` are what it refers to.
    # `opens` marks a chat opened with nothing asked, and `standby` one that another app answers.
    # `alias` is the id by which an edit or a quote names it, where that is not `id`.
    details: dict[str, str] = field(default_factory=dict)
    # Set when this is not the customer's message. An echo is what the owner typed in her own app.
    # A retry is staff's wish that a turn which crashed be run again.
    # An edit or an unsend is `of` an earlier message. She has moved `to` another number, or has
    # read all that was sent `until` a moment, in milliseconds.
    notice: Notice | None = None
    # The provider itself named the sender. Only such a message can be an agent's.
    signed: bool = False
    # It came back from a backup, and may have been handled since. Only a person may act on it.
    restored: bool = False

    def __post_init__(self) -> None:
        Address.checked(self.channel, self.customer)
        checked_id(self.id, "id")
        self.text = _kept(self.text, MAX_WEBHOOK_TEXT_LENGTH)
        self.name = _kept(self.name, 200)
        self.details = {
            key: kept for key, value in self.details.items() if (kept := _kept(value, 4000))
        }

    @property
    def address(self) -> Address:
        return Address(self.channel, self.customer)


def list_in(details: Mapping[str, Any], key: str) -> list[Any]:
    return found if isinstance(found := _json_in(details, key), list) else []


def metadata_in(details: Mapping[str, Any]) -> dict[str, Any]:
    return found if isinstance(found := _json_in(details, "metadata"), dict) else {}


def _json_in(details: Mapping[str, Any], key: str) -> object:
    """None if it is no JSON: it may have been cut, and an adapter may have put any text there."""
    try:
        return json.loads(details.get(key) or "null")
    except (ValueError, RecursionError):
        return None


def _kept(value: object, length: int) -> str | None:
    if value is None or value == "":
        return None
    if not isinstance(value, str | int | float):
        raise BadInputError("a field that should hold text holds a list or an object")
    return storable(str(value)[:length])


@dataclass(frozen=True)
class Message:
    """A line of the transcript. A reply is also a row of the outbox."""

    seq: int
    conversation_id: int
    id: str
    author: Author
    agent: str | None
    kind: Kind
    text: str | None
    details: dict[str, Any]
    created_at: float
    # A `Route`, or a name that the shop's own graph gave.
    route: str | None
    outcome: Outcome | None
    status: Status | None
    error: str | None
    attempts: int
    parts_sent: int
    due_at: float | None


@dataclass(frozen=True)
class Conversation:
    id: int
    channel: str
    customer: str
    name: str | None
    language: Language | None
    version: int
    checkpoint_id: str | None
    # Messages up to this one belong to a closed ticket, and must not escalate again.
    settled_seq: int
    created_at: float
    # When the customer last wrote, and when a template last invited them to.
    wrote_at: float | None
    invited_at: float | None
    opted_out_at: float | None
    # The id that the provider always gives, where `customer` is a phone that it may withhold.
    user_id: str | None
    # The agent who gave her `name`, which the provider's then does not replace.
    renamed_by: str | None = None
    # A number that she left for staff. Nothing proves it hers, so it unlocks nothing.
    phone: str | None = None
    # What a program last sent with one of her messages.
    metadata: dict[str, Any] | None = None

    @property
    def address(self) -> Address:
        return Address(self.channel, self.customer)
