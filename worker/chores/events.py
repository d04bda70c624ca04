"""Empties the outbox of events. Each is delivered at least once, always under the same id."""

import logging
from dataclasses import dataclass

import httpx

from teranga.adapters.outgoing_webhook import OutgoingWebhook
from teranga.domain.messages import CHORE_CHANNEL, Address
from teranga.store import events
from teranga.store.database import Database
from teranga.store.lease import Lease

EVENTS = Address(CHORE_CHANNEL, "events")
LONGEST_BACKOFF_SECONDS = 3600
GIVE_UP_AFTER_SECONDS = 3 * 24 * 3600

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Events:
    database: Database
    webhook: OutgoingWebhook | None

    def __call__(self, lease: Lease) -> None:
        with self.database.read() as connection:
            due = events.due(connection, self.database.now(), limit=100)
        taken = set()
        try:
            for event in due:
                lease.check()
                if not self.webhook or self.webhook.tell(
                    event.key, event.type, event.data, event.created_at
                ):
                    taken.add(event.id)
        except httpx.HTTPError as error:  # the rest would only wait for the same time-out
            log.warning(
                "the webhook's address does not answer", extra={"error": type(error).__name__}
            )
        with self.database.write() as connection:
            now = self.database.now()
            for event in (event for event in due if event.id not in taken):
                if now - event.created_at > GIVE_UP_AFTER_SECONDS:
                    log.error("an event was never taken", extra={"type": event.type})
                    taken.add(event.id)
                else:
                    events.retry(
                        connection, event.id, now + min(2**event.attempts, LONGEST_BACKOFF_SECONDS)
                    )
            events.forget(connection, list(taken))
