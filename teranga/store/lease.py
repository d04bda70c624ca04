"""Takes, renews and releases the lease that lets one worker at a time act on a conversation."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from redis import RedisError

from teranga.domain.messages import Address
from teranga.store.mailbox import AGAIN, DUE, PLACES, TRIES, Letter, Mailboxes, lease_key, mail_key
from teranga.store.redis_client import script

LEASE_SECONDS = 6.0
MAX_LETTERS_A_TURN = 100
# What has crashed its holder this many times is left to a person, and not tried again.
MAX_TRIES = 3
# While this key exists no lease is given. A restore sets it.
STANDSTILL = "teranga:standstill"
# The holder stops trusting a lease this long before Redis would give it to another.
_MARGIN_SECONDS = 0.5
RENEW_EVERY_SECONDS = 1.0
# A slot that is stuck for this long loses its conversation to another.
LONGEST_HOLD_SECONDS = 180


class StaleError(Exception):
    """The lease lapsed or the conversation changed: what was worked out must be dropped."""


@dataclass(eq=False)
class Lease:
    address: Address
    token: str
    letters: list[Letter]
    # Redis's clock, like the letters' arrival times.
    taken_at: float
    # 1, unless earlier holders died or crashed on this conversation.
    tries: int
    # This process's monotonic clock, which runs on while the process is frozen.
    valid_until: float

    @property
    def held(self) -> bool:
        return time.monotonic() < self.valid_until

    def check(self) -> None:
        if not self.held:
            raise StaleError


class Leases:
    def __init__(self, mailboxes: Mailboxes, seconds: float = LEASE_SECONDS) -> None:
        self._mailboxes = mailboxes
        self._milliseconds = int(seconds * 1000)
        self._trusted_seconds = seconds - _MARGIN_SECONDS
        self._take, self._renew, self._release = (
            script(mailboxes.redis, name) for name in ("take", "renew", "release")
        )

    def take(self, address: Address) -> Lease | None:
        token = uuid.uuid4().hex
        valid_until = time.monotonic() + self._trusted_seconds
        taken = self._take(
            keys=[mail_key(address), lease_key(address), DUE, AGAIN, TRIES, STANDSTILL],
            args=[address.key, token, self._milliseconds, MAX_LETTERS_A_TURN],
        )
        if not taken:
            return None
        now_ms, tries, entries = taken
        letters = [Letter.parse(raw) for raw in entries]
        return Lease(address, token, letters, now_ms / 1000, tries, valid_until)

    def renew(self, lease: Lease) -> None:
        valid_until = time.monotonic() + self._trusted_seconds
        renewed = self._renew(
            keys=[lease_key(lease.address), DUE],
            args=[lease.address.key, lease.token, self._milliseconds],
        )
        lease.valid_until = valid_until if renewed else 0

    def release(self, lease: Lease, *, wait: float = 0, crashed: bool = False) -> None:
        """Let go. What is left or new goes to the back of the queue, behind other customers."""
        address = lease.address
        lease.valid_until = 0
        if self._release(
            keys=[mail_key(address), lease_key(address), DUE, AGAIN, PLACES, TRIES],
            args=[address.key, lease.token, int(wait * 1000) + (wait > 0), int(crashed)],
        ):
            self._mailboxes.wake(address)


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
