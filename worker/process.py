"""A worker process: many RQ slots, and the timers that they rely on."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from redis import RedisError

from graphs.approval import ApprovalGraph
from graphs.routing import RoutingGraph
from teranga.adapters.base import Adapter
from teranga.adapters.outgoing_webhook import OutgoingWebhook
from teranga.adapters.shop_api import ShopApi
from teranga.care import retention
from teranga.domain.profile import Profile
from teranga.knowledge.library import CHECK_EVERY_SECONDS, Library
from teranga.staff import rounds
from teranga.staff.desk import Desk
from teranga.staff.dispatch import ALERTING, Dispatch
from teranga.store import heartbeats
from teranga.store.database import Database
from teranga.store.lease import Leases
from teranga.store.mailbox import RECEIPTS, Mailboxes
from teranga.store.outages import OUTAGES
from teranga.store.redis_client import connect
from teranga.store.trials import TRIALS
from worker.approving import Approving
from worker.arrivals import Transcriber
from worker.attendant import Attendant
from worker.delivery import Delivery
from worker.file_faults import FileFaults
from worker.keeper import RENEW_EVERY_SECONDS, Keeper
from worker.receipts import Receipts
from worker.reminders import REMINDERS, Reminders
from worker.slot import run_slot
from worker.sweeper import wake_due_rows
from worker.telling import EVENTS, Telling
from worker.trying import Trying
from worker.tuning import tune_process
from worker.turn import Turns

# Process managers commonly kill after 15 s.
STOP_WITHIN_SECONDS = 11

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Worker:
    redis_url: str
    database: Database
    library: Library
    graph: RoutingGraph
    adapters: Mapping[str, Adapter]
    quiet_seconds: float
    messages_per_minute: int
    approve: Collection[str]
    approval_graph: ApprovalGraph
    shop_api: ShopApi
    transcriber: Transcriber | None
    webhook: OutgoingWebhook | None
    retention_days: int | None = None

    def run(self, slots: int) -> None:
        """Work until SIGINT or SIGTERM, then finish or hand back each running turn."""
        tune_process()
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        mailboxes = Mailboxes(connect(self.redis_url))
        attendant = self._attendant(mailboxes)
        heartbeats.report_model(mailboxes.redis, None)  # a restart may have mended it
        timers: dict[str, tuple[float, Callable[[], object]]] = {
            "leases": (RENEW_EVERY_SECONDS, attendant.keeper.renew_all),
            "beat": (
                heartbeats.BEAT_EVERY_SECONDS,
                partial(heartbeats.beat, mailboxes.redis, slots),
            ),
            "mailboxes": (0.1, mailboxes.sweep),
            "rows": (0.5, partial(wake_due_rows, self.database, mailboxes)),
            "rounds": (rounds.EVERY_SECONDS, partial(mailboxes.wake, rounds.ROUNDS)),
            "files": (
                CHECK_EVERY_SECONDS / 4,
                FileFaults(self.database, mailboxes.redis, self.library),
            ),
        }
        if self.retention_days:
            erase = partial(mailboxes.wake, retention.RETENTION)
            timers["retention"] = (retention.EVERY_SECONDS, erase)
        for name, (seconds, action) in timers.items():
            _start(name, partial(_every, seconds, action))
        work = partial(run_slot, self.redis_url, attendant, stopping)
        threads = [_start(f"slot-{number}", work) for number in range(slots)]
        log.info("worker started", extra={"slots": slots})

        # A signal may land on any thread, and its handler runs only once this one wakes.
        while not stopping.is_set():
            time.sleep(0.1)
        deadline = time.monotonic() + STOP_WITHIN_SECONDS
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
        attendant.keeper.hand_back_all()
        with suppress(RedisError):
            heartbeats.leave(mailboxes.redis, slots)
        log.info("worker stopped")

    def _profile(self) -> Profile:
        return self.library.current().shop.profile

    def _attendant(self, mailboxes: Mailboxes) -> Attendant:
        leases = Leases(mailboxes)
        return Attendant(
            self.database,
            leases,
            Keeper(leases),
            Turns(
                self.database,
                mailboxes,
                self.graph,
                self.adapters,
                self.transcriber,
                self._profile,
                self.messages_per_minute,
                self.approve,
            ),
            Desk(self.database, mailboxes, self.adapters, self._profile),
            Delivery(self.database, mailboxes, self.adapters, self._profile),
            Approving(
                self.database,
                mailboxes,
                self.approval_graph,
                self.shop_api,
                self.adapters,
                self._profile,
            ),
            {
                RECEIPTS: Receipts(self.database, mailboxes, self.adapters, self._profile),
                REMINDERS: Reminders(self.database, mailboxes, self._profile),
                EVENTS: Telling(self.database, self.webhook),
                ALERTING: Dispatch(self.database, mailboxes, self.adapters, self._profile),
                rounds.ROUNDS: rounds.Rounds(self.database, self._profile),
                TRIALS: Trying(self.database, mailboxes.redis, self.graph, self._profile),
                retention.RETENTION: retention.Retention(self.database, self.retention_days),
            },
            self.quiet_seconds,
        )


def _start(name: str, target: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=target, name=name, daemon=True)
    thread.start()
    return thread


def _every(seconds: float, action: Callable[[], object]) -> None:
    failing = False
    while True:
        try:
            action()
            failing = False
        except Exception as error:
            if not failing:  # once an outage, not ten times a second
                details = {"timer": threading.current_thread().name, "error": type(error).__name__}
                log.warning(
                    "a timer failed", extra=details, exc_info=not isinstance(error, OUTAGES)
                )
            failing = True
        time.sleep(seconds)
