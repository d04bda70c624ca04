"""Asks Telegram for updates, for a shop with no public address."""

import logging
import threading
from contextlib import suppress

from redis import Redis, RedisError

from producers.producer import Producer
from teranga.adapters.telegram import Telegram
from teranga.domain.delivery import RetryLaterError, SendError

log = logging.getLogger(__name__)

LOCK = "teranga:telegram:poller"
_WAIT_SECONDS = 10
# Longer than the slowest poll, and how long a killed poller keeps the next one waiting.
_LOCK_SECONDS = 25
_PAUSE_SECONDS = 1.0
_MAX_PAUSE_SECONDS = 30.0


def poll_telegram(
    adapter: Telegram, producer: Producer, redis: Redis, stopped: threading.Event
) -> None:
    """Blocks until `stopped` is set and the poll in flight ends, so give it a daemon thread."""
    # Telegram cuts off a poll when a second one starts.
    lock = redis.lock(LOCK, timeout=_LOCK_SECONDS)
    offset: int | None = None
    pause = _PAUSE_SECONDS
    while not stopped.is_set():
        try:
            if lock.reacquire() if lock.owned() else lock.acquire(blocking=False):
                offset = _poll(adapter, producer, offset)
            else:
                offset = None
                stopped.wait(_PAUSE_SECONDS)
            pause = _PAUSE_SECONDS
        except Exception as error:  # noqa: BLE001 - nothing would restart this thread
            # 409 means that the bot has a webhook, or that another installation polls it.
            cause = str(error) if isinstance(error, SendError) else type(error).__name__
            log.warning("polling failed", extra={"channel": adapter.name, "cause": cause})
            stopped.wait(max(pause, error.after if isinstance(error, RetryLaterError) else 0))
            pause = min(2 * pause, _MAX_PAUSE_SECONDS)
    with suppress(RedisError):
        if lock.owned():
            lock.release()


def _poll(adapter: Telegram, producer: Producer, offset: int | None) -> int | None:
    """Return the next offset once all is kept. After a crash the batch comes again, as repeats."""
    updates = adapter.updates(offset, _WAIT_SECONDS)
    for update in updates:
        parsed = adapter.read(update)
        if parsed.malformed:
            log.warning("malformed", extra={"channel": adapter.name, "items": parsed.malformed})
        if kept := [*parsed.messages, *parsed.notices]:
            producer.accept_signed(kept)
    # An offset is dropped once used: after a quiet week Telegram's ids restart at random.
    return updates[-1]["update_id"] + 1 if updates else None
