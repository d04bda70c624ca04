"""Handles one job: takes the lease, sends pending replies, and runs a turn."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass

from redis import RedisError
from structlog.contextvars import bound_contextvars

from teranga.domain.messages import Address, log_name
from teranga.staff.incoming import Desk
from teranga.store import approvals, conversations, outbox
from teranga.store.database import Database
from teranga.store.lease import Keeper, Lease, Leases, StaleError
from teranga.store.outages import OUTAGES
from worker.approvals import Approvals
from worker.delivery import Delivery
from worker.notices import Notices
from worker.turn import Turns

# RQ finds a job's function by name, so each slot leaves here what the function needs.
ATTENDANT: ContextVar[Callable[[Address], None]] = ContextVar("attendant")
# A customer who never pauses is answered after this long all the same.
LONGEST_WAIT_SECONDS = 10
RETRY_SECONDS = 1

log = logging.getLogger(__name__)


def attend(conversation: str) -> None:
    """The one RQ job. It carries no text, and is harmless when run twice."""
    ATTENDANT.get()(Address.from_key(conversation))


@dataclass(frozen=True)
class Attendant:
    database: Database
    leases: Leases
    keeper: Keeper
    turns: Turns
    desk: Desk
    notices: Notices
    delivery: Delivery
    approvals: Approvals
    # Work that belongs to no customer, and that one worker at a time must do.
    chores: Mapping[Address, Callable[[Lease], None]]
    quiet_seconds: float

    def __call__(self, address: Address) -> None:
        # If Redis fails here, the conversation stays due and the sweeper comes back to it.
        with suppress(RedisError):
            if lease := self.leases.take(address):
                with self.keeper.renewing(lease), bound_contextvars(traces=_traces(lease)):
                    wait, crashed = self._attend_safely(lease)
                self.leases.release(lease, wait=wait, crashed=crashed)

    def _attend_safely(self, lease: Lease) -> tuple[float, bool]:
        """Return how long to leave the conversation alone, and whether it made the code fail."""
        try:
            return self._attend(lease), False
        except StaleError:
            return 0.01, False
        except OUTAGES as error:
            log.warning("storage is unavailable", extra={"error": type(error).__name__})
            return RETRY_SECONDS, False
        except Exception:
            log.exception("the turn crashed", extra={"tries": lease.tries})
            return min(lease.tries, 30) * RETRY_SECONDS, True

    def _attend(self, lease: Lease) -> float:
        if chore := self.chores.get(lease.address):
            chore(lease)
            return 0
        self._catch_up(lease)  # first, so that an agent's reply never waits for a model
        if not lease.letters:
            return 0
        if (wait := self.desk.serve(lease)) is not None:
            return wait
        if self.notices.serve(lease):
            return 0
        if wait := self._until_quiet(lease):
            return wait
        self.turns.take(lease)
        self._catch_up(lease)
        return 0

    def _catch_up(self, lease: Lease) -> None:
        """Do what SQL says is owed to this conversation."""
        with self.database.read() as connection:
            if (conversation := conversations.find(connection, lease.address)) is None:
                return
            unfinished = approvals.unfinished(connection, conversation.id)
            owed = outbox.owed(connection, conversation.id)
        self.delivery.flush(lease, conversation, owed)
        if self.approvals.advance(lease, unfinished):
            self._catch_up(lease)

    def _until_quiet(self, lease: Lease) -> float:
        """People type in fragments, and each reply is billed: wait for them to finish."""
        first, last = lease.letters[0].arrived_at, lease.letters[-1].arrived_at
        latest = first + max(LONGEST_WAIT_SECONDS, self.quiet_seconds)
        wait = min(last + self.quiet_seconds, latest) - lease.taken_at
        return max(0, min(wait, self.quiet_seconds))


def _traces(lease: Lease) -> list[str]:
    """What is logged under this lease, a model's failure or a crash, names its messages."""
    return [log_name(letter.body["id"]) for letter in lease.letters if "id" in letter.body]
