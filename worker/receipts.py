"""Applies the delivery statuses that providers report."""

from collections.abc import Callable
from dataclasses import dataclass

from teranga.domain.delivery import Receipt
from teranga.domain.profile import Profile
from teranga.review.handover import hand_over_undelivered
from teranga.store import changes, conversations, sends
from teranga.store.database import Database
from teranga.store.lease import Lease
from teranga.store.mailbox import Mailboxes
from worker.reporting import report_send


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
                    if reply.status == "failed":
                        hand_over_undelivered(connection, reply, self.profile(), now)
                    moved.append((conversations.get(connection, reply.conversation_id), reply))
        self.mailboxes.remove(lease.address, lease.letters)
        redis = self.mailboxes.redis
        for conversation, reply in moved:
            report_send(redis, "receipt", conversation.channel, reply)
            changes.announce(redis, conversation.address, ticket=reply.status == "failed")
        if any(letter.body["status"] == "failed" for letter in lease.letters):
            changes.announce(redis, changes.EVERYONE, ticket=True)  # it may be an alert's
