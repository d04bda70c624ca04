"""Renews the leases that this process holds."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import RedisError

from teranga.store.lease import Lease, Leases

RENEW_EVERY_SECONDS = 1.0
# A slot that is stuck for this long loses its conversation to another.
LONGEST_HOLD_SECONDS = 180


class Keeper:
    def __init__(self, leases: Leases) -> None:
        self._leases = leases
        self._held_since: dict[Lease, float] = {}
        self._lock = threading.Lock()

    @contextmanager
    def renewing(self, lease: Lease) -> Iterator[None]:
        with self._lock:
            self._held_since[lease] = time.monotonic()
        try:
            yield
        finally:
            with self._lock:
                del self._held_since[lease]

    def renew_all(self) -> None:
        for lease, since in self._held():
            if RENEW_EVERY_SECONDS / 2 < time.monotonic() - since < LONGEST_HOLD_SECONDS:
                self._leases.renew(lease)

    def hand_back_all(self) -> None:
        """At exit: let other workers have the unfinished turns now, not when the leases lapse."""
        with suppress(RedisError):
            for lease, _ in self._held():
                self._leases.release(lease, wait=0.1)

    def _held(self) -> list[tuple[Lease, float]]:
        with self._lock:
            return list(self._held_since.items())
