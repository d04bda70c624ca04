"""An agent's message, with all that its command may act on."""

from collections.abc import Mapping
from dataclasses import dataclass

from teranga.adapters.base import Adapter
from teranga.care.uploads import Uploads
from teranga.domain.media import File, MediaError
from teranga.domain.messages import Inbound
from teranga.domain.staff import StaffMessage
from teranga.review.approvals import Approvals
from teranga.review.learning import Learning
from teranga.review.queue import ReviewQueue
from teranga.review.refusals import OwnersOnlyError
from teranga.sales.book import OrderBook
from teranga.sales.editing import Editor
from teranga.staff.wording import Wording
from teranga.store.accounts import Account
from teranga.store.database import Database


@dataclass(frozen=True)
class Request:
    account: Account
    message: Inbound
    # By the database's clock.
    arrived_at: float
    # None unless she quoted a message that is about one thing.
    quoted: StaffMessage | None
    database: Database
    queue: ReviewQueue
    approvals: Approvals
    book: OrderBook
    learning: Learning
    adapters: Mapping[str, Adapter]
    say: Wording
    editor: Editor
    uploads: Uploads

    def require_owner(self) -> None:
        if not self.account.is_owner:
            raise OwnersOnlyError

    def fetch(self, message: Inbound) -> File:
        """Raise `MediaError` if her file cannot be had."""
        try:
            return next(self.adapters[message.channel].files(message))
        except Exception as error:  # noqa: BLE001 - whatever failed, she is asked to send it again
            raise MediaError(type(error).__name__) from None

    @property
    def agent(self) -> str:
        return self.account.name

    @property
    def quoted_ticket(self) -> int | None:
        """An approval's or a suggestion's card is not a way to write to the customer."""
        quoted = self.quoted
        return quoted.ticket_id if quoted and not (quoted.approval_id or quoted.lesson_id) else None


def key_of(message: Inbound) -> str:
    return f"{message.channel}:{message.id}"
