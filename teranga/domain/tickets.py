"""A ticket: a conversation that waits for a person."""

from dataclasses import dataclass
from typing import Any, Literal

from teranga.domain.messages import Address

TicketStatus = Literal["open", "claimed", "closed"]
Reason = Literal[
    "dispute", "human", "unknown", "media", "error", "undelivered", "flood", "follow_up",
    "approval", "paused", "stepped_in", "order", "payment", "urgent",
]  # fmt: skip
Flag = Literal["due_soon", "overdue", "idle"]
Priority = Literal["low", "normal", "high", "urgent"]

# Tickets are worked by deadline less this head start: a complaint passes a plain question,
# but not one that has waited so long that its own promise is about to break.
HEAD_START_HOURS: dict[Reason, int] = {
    "urgent": 24 * 31,
    "payment": 7,
    "dispute": 6,
    "order": 5,
    "follow_up": 4,
    "human": 3,
    "undelivered": 3,
    "approval": 4,
}
_PRIORITY_HOURS: dict[Priority, int] = {"low": -24, "normal": 0, "high": 24, "urgent": 24 * 31}


def rank(deadline: float, reason: Reason, priority: Priority) -> float:
    return deadline - (HEAD_START_HOURS.get(reason, 0) + _PRIORITY_HOURS[priority]) * 3600


@dataclass(frozen=True)
class Ticket:
    id: int
    conversation_id: int
    channel: str
    customer: str
    name: str | None
    status: TicketStatus
    reason: Reason
    agent: str | None
    # The customer was told that someone will be in touch.
    announced: bool
    # The customer wrote something that neither the bot nor an agent has acted on.
    unread: bool
    # The bot is stopped although nobody has claimed the ticket.
    muted: bool
    created_at: float
    deadline: float
    rank: float
    claimed_at: float | None
    first_reply_at: float | None
    closed_at: float | None
    active_at: float | None
    remind_at: float | None
    flag: Flag | None
    # The customer's message that gave it its reason.
    cause_seq: int | None
    # When she was last told that it is still with a person.
    reassured_at: float | None
    team: str | None
    priority: Priority
    # When it should be closed, if the shop has set a delay for that.
    resolve_by: float | None
    first_reply_by: str | None
    # Who last gave it up. It does not come back to her unasked.
    left_by: str | None
    rating: int | None
    metadata: dict[str, Any] | None

    @property
    def address(self) -> Address:
        return Address(self.channel, self.customer)

    @property
    def silences_bot(self) -> bool:
        return self.status == "claimed" or self.muted


@dataclass(frozen=True)
class Note:
    """For staff only. A `task` is an accepted action that a person must carry out."""

    id: str
    conversation_id: int
    # For `handed` and `taken_over`, `text` is the other agent's name.
    kind: Literal["note", "task", "handed", "taken_over"]
    agent: str | None
    text: str
    created_at: float
