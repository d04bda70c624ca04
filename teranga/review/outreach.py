"""Lets the shop write to a customer first, with no ticket."""

import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from redis import RedisError

from teranga.adapters.base import Adapter
from teranga.domain.limits import checked_id, checked_text
from teranga.domain.messages import Address, Message
from teranga.review.reach import check_reachable
from teranga.review.refusals import NotFoundError
from teranga.store import changes, conversations, outbox, transcript
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes


@dataclass(frozen=True)
class Outreach:
    database: Database
    mailboxes: Mailboxes
    adapters: Mapping[str, Adapter]

    def write(self, address: Address, agent: str, text: str, key: str | None = None) -> Message:
        """The same `key` again sends nothing more. The bot still answers what she says next."""
        said = {"author": "agent", "agent": checked_id(agent, "agent"), "text": checked_text(text)}
        key = uuid.uuid4().hex if key is None else checked_id(key, "id")
        message_id = uuid.uuid5(uuid.NAMESPACE_OID, f"{address.key}:{key}").hex
        with self.database.write(address) as connection:
            now, found = self.database.now(), conversations.find(connection, address)
            if not (found or address.channel == "api" or address.channel in self.adapters):
                raise NotFoundError("this channel is not set up, or cannot begin a conversation")
            conversation = found or conversations.create(connection, address, now)
            for earlier in transcript.by_id(connection, conversation.id, message_id):
                return earlier
            check_reachable(conversation, self.adapters, now)
            message = outbox.add(connection, conversation, now, None, id=message_id, **said)
            conversations.bump(connection, conversation.id)  # a running turn has not seen it
        with suppress(RedisError):
            self.mailboxes.wake(address)
        changes.announce(self.mailboxes.redis, address)
        return message
