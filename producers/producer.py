"""Hands a customer's message to the workers."""

import logging
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from teranga.domain.delivery import Receipt
from teranga.domain.limits import checked_metadata, checked_text
from teranga.domain.messages import Inbound, log_name
from teranga.store.mailbox import Mailboxes
from teranga.store.redis_client import connect

log = logging.getLogger(__name__)


class Producer:
    """Needs Redis alone. Its methods raise `redis.RedisError` unless the message is kept."""

    def __init__(self, mailboxes: Mailboxes) -> None:
        self._mailboxes = mailboxes

    @classmethod
    def from_url(cls, url: str) -> Self:
        """Connect to a `redis://`, `rediss://` or `unix://` address."""
        return cls(Mailboxes(connect(url)))

    def enqueue(
        self,
        channel: str,
        customer: str,
        text: str,
        id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> str:
        """Queue a text and return its id. The same id again is recorded and answered once."""
        message_id = uuid.uuid4().hex if id is None else id
        details = {"metadata": checked_metadata(metadata)} if metadata else {}
        self.accept(
            [Inbound(channel, customer, message_id, text=checked_text(text), details=details)]
        )
        return message_id

    def accept_signed(self, messages: Sequence[Inbound], receipts: Sequence[Receipt] = ()) -> None:
        """Queue what surely came from the provider, and so may be from staff."""
        self.accept([replace(message, signed=True) for message in messages], receipts)

    def accept(self, messages: Sequence[Inbound], receipts: Sequence[Receipt] = ()) -> None:
        """Queue what an adapter parsed."""
        self._mailboxes.post(messages, receipts)
        for message in messages:
            log.info("accepted", extra={"channel": message.channel, "trace": log_name(message.id)})
