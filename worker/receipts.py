"""Applies the delivery statuses that providers report."""

from collections.abc import Callable
from dataclasses import dataclass

from teranga.domain.delivery import Receipt
from teranga.domain.profile import Profile
from teranga.review.handover import hand_over
from teranga.store import changes, conversations, sends
from teranga.store.database import Database
from teranga.store.lease import Lease
from teranga.store.mailbox import Mailboxes


@dataclass(frozen=True)
class Receipts:
    """They share one mailbox: a provider does not always name the customer as it did before."""

    database: Database
    mailboxes: Mailboxes
    profile: Callable[[], Profile]

    def __call__(self, lease: Lease) -> None:
        moved = []
        with self.database.write() as connection:
            now = self.database.now()
            for letter in lease.letters:
                if reply := sends.note(connection, Receipt(**letter.body), now):
                    failed = reply.status == "failed"
                    if failed:
                        hand_over(
                            connection, reply.conversation_id, "undelivered", self.profile(), now
                        )
                    moved.append((conversations.get(connection, reply.conversation_id), failed))
        self.mailboxes.remove(lease.address, lease.letters)
        for conversation, failed in moved:
            changes.announce(self.mailboxes.redis, conversation.address, ticket=failed)
