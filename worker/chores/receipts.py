"""Applies the delivery statuses that providers report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from teranga.adapters.base import Adapter
from teranga.domain.delivery import Receipt
from teranga.domain.messages import Address
from teranga.domain.profile import Profile
from teranga.store import changes, conversations, sends
from teranga.store.database import Database
from teranga.store.lease import Lease
from teranga.store.mailbox import Mailboxes
from worker.delivery import report_send
from worker.setbacks import Setbacks


@dataclass(frozen=True)
class Receipts:
    """Applies delivery statuses. All use one mailbox, as their customer id may differ from ours."""

    database: Database
    mailboxes: Mailboxes
    adapters: Mapping[str, Adapter]
    profile: Callable[[], Profile]

    def __call__(self, lease: Lease) -> None:
        receipts = [Receipt(**letter.body) for letter in lease.letters]
        with self.database.read() as connection:
            found = [(receipt, sends.address_of(connection, receipt)) for receipt in receipts]
        if known := [receipt for receipt, address in found if address]:
            self._apply(known, *(address for _, address in found if address))
        # These are written alone, as any conversation may be recording their send's response.
        if early := [receipt for receipt, address in found if not address]:
            self._apply(early)
        self.mailboxes.remove(lease.address, lease.letters)
        if any(receipt.status == "failed" for receipt in receipts):  # it may be an alert's
            changes.announce(self.mailboxes.redis, changes.EVERYONE, ticket=True)

    def _apply(self, receipts: list[Receipt], *only: Address) -> None:
        moved = []
        with self.database.write(*only) as connection:
            now = self.database.now()
            for receipt in receipts:
                adapter = self.adapters.get(receipt.channel)
                setbacks = Setbacks(connection, receipt.channel, self.profile(), now)
                # Even with no reply to hold, as when it was an alert that failed.
                if adapter and receipt.error and sends.is_news(connection, receipt):
                    setbacks.alert(adapter.error_for(receipt.error))
                if reply := sends.note(connection, receipt, now):
                    reply = setbacks.reported(reply, adapter)
                    moved.append((conversations.get(connection, reply.conversation_id), reply))
        redis = self.mailboxes.redis
        for conversation, reply in moved:
            report_send(redis, "receipt", conversation.channel, reply)
            changes.announce(redis, conversation.address, ticket=reply.status == "failed")
