"""What passes between Teranga and an agent's own phone."""

from dataclasses import dataclass
from typing import Literal

from teranga.domain.messages import Option

StaffKind = Literal[
    "ticket", "handed", "due_soon", "overdue", "approval",
    "order", "order_changed", "order_claimed", "order_paid", "payment", "urgent",
    "relay", "undelivered", "suggestion", "summary", "notice", "rated",
    # What she wrote, what she is answered, and the template that asks her to write.
    "heard", "answer", "template",
]  # fmt: skip

# After this, a quoted message no longer names its ticket, and one that never left is dropped.
KEPT_SECONDS = 30 * 24 * 3600
# The same for a text that waits, and for a summary.
TEXT_KEPT_SECONDS = 16 * 3600
# These call her to work that she has not taken, and are grouped in a rush.
ALERTS: frozenset[StaffKind] = frozenset(
    {"ticket", "handed", "due_soon", "overdue", "approval", "order", "order_changed", "order_paid"}
)


@dataclass(frozen=True)
class StaffMessage:
    id: int
    agent: str
    kind: StaffKind
    # Set on what must happen once: a message of hers, or a day's summary.
    key: str | None
    # What it is about, and so what she means when she quotes it.
    conversation_id: int | None
    ticket_id: int | None
    approval_id: int | None
    lesson_id: int | None
    order_id: int | None
    # The last of the customer's messages that it shows, or the reply that failed.
    message_seq: int | None
    # An answer until it has left, or her own text until she says whom it is for.
    text: str | None
    # An answer's buttons; or, for a file of hers that waits, the provider's id of it and its kind.
    options: list[Option]
    channel: str | None
    phone: str | None
    provider_id: str | None
    error: str | None
    attempts: int
    created_at: float
    sent_at: float | None
    due_at: float | None
