"""Keeps workers off one conversation, or off all of them, while data care changes it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from redis import Redis, RedisError

from teranga.care.errors import CareError
from teranga.care.progress import Report
from teranga.domain.messages import Address
from teranga.store.lease import LEASE_SECONDS, STANDSTILL, Lease, Leases
from teranga.store.mailbox import Mailboxes, lease_key

# A stuck slot loses its lease after three minutes.
_PATIENCE_SECONDS = 200
T = TypeVar("T")


@contextmanager
def leased(mailboxes: Mailboxes, address: Address, report: Report) -> Iterator[Lease]:
    leases = Leases(mailboxes)
    lease = wait_for(lambda: leases.take(address), "a worker to end its turn", report)
    try:
        with _each_second(lambda: leases.renew(lease)):
            yield lease
    finally:
        leases.release(lease)


@contextmanager
def standstill(redis: Redis, report: Report) -> Iterator[None]:
    """Running turns end and no other begins. Messages are still accepted."""

    def renew() -> None:
        redis.set(STANDSTILL, 1, px=int(LEASE_SECONDS * 1000))

    def no_lease() -> bool:
        return not any(redis.scan_iter(lease_key(Address("*", "*")), count=1000))

    renew()
    try:
        with _each_second(renew):
            wait_for(no_lease, "workers to end their turns", report)
            yield
    finally:
        redis.delete(STANDSTILL)


def wait_for(attempt: Callable[[], T | None], what: str, report: Report) -> T:
    began, said = time.monotonic(), False
    while not (result := attempt()):
        waited = time.monotonic() - began
        if waited > _PATIENCE_SECONDS:
            raise CareError(f"gave up waiting for {what}: run the command again")
        if waited > 1 and not said:
            report(f"Waiting for {what}…")
            said = True
        time.sleep(0.05)
    return result


@contextmanager
def _each_second(action: Callable[[], None]) -> Iterator[None]:
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(1):
            with suppress(RedisError):
                action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
