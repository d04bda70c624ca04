"""The states of a reply, the moves between them, and the ways in which a send fails."""

from dataclasses import dataclass
from typing import Literal

from teranga.domain.limits import checked_id

Status = Literal["queued", "sending", "sent", "delivered", "read", "failed", "unknown", "cancelled"]

MOVES: dict[Status, frozenset[Status]] = {
    # It fails from here only with the invitation that left in its place.
    "queued": frozenset({"sending", "cancelled", "failed"}),
    "sending": frozenset({"queued", "sent", "delivered", "read", "failed", "unknown"}),
    "unknown": frozenset({"sent", "delivered", "read", "failed"}),
    "sent": frozenset({"delivered", "read", "failed"}),
    "failed": frozenset({"queued", "delivered", "read"}),
    "delivered": frozenset({"read"}),
    "read": frozenset(),
    "cancelled": frozenset(),
}

# How long a status callback has to settle an `unknown` reply before a person is told.
DOUBT_SECONDS = 30
# On Meta's channels, free text may leave for this long after the customer last wrote.
WINDOW_SECONDS = 24 * 3600
# The `error` of a queued reply that waits for the customer to answer a template.
AWAITING_CUSTOMER = "window closed"


@dataclass(frozen=True)
class Receipt:
    """A provider's word on a reply. `reference` is our own id, where the provider echoes it."""

    channel: str
    provider_id: str
    status: Status
    reference: str | None = None
    error: str | None = None

    def __post_init__(self) -> None:
        for value in (self.provider_id, self.reference, self.error):
            if value is not None:
                checked_id(value, "each field of a status")


class SendError(Exception):
    """The argument is a short code, safe to log and to show: never a provider's own prose."""


class RetryLaterError(SendError):
    """The reply surely did not leave, and may pass later."""

    def __init__(self, code: str, after: float = 0) -> None:
        super().__init__(code)
        self.after = after


class RefusedError(SendError):
    """The reply did not leave, and never will."""


class BlockedError(RefusedError):
    """The customer opted out with the provider, or blocked the shop."""


class AccountError(SendError):
    """No reply can leave until the shop mends its account with the provider."""


class InDoubtError(SendError):
    """The reply may have left."""
