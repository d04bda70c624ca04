"""Runs a worker process: many RQ slots, and the timers that they rely on."""

import ctypes
import gc
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from redis import RedisError

from graphs.approval import ApprovalGraph
from graphs.routing import RoutingGraph
from teranga.adapters.base import Adapter
from teranga.adapters.outgoing_webhook import OutgoingWebhook
from teranga.adapters.shop_api import ShopApi
from teranga.care.uploads import Uploads
from teranga.domain.profile import Profile
from teranga.knowledge.free_memory import return_free_memory
from teranga.knowledge.library import CHECK_EVERY_SECONDS, Library
from teranga.sales.book import OrderBook
from teranga.sales.checkouts import Checkouts
from teranga.sales.editing import Editor
from teranga.staff.incoming import Desk
from teranga.store import heartbeats
from teranga.store.database import Database
from teranga.store.lease import RENEW_EVERY_SECONDS, Keeper, Leases
from teranga.store.mailbox import Mailboxes
from teranga.store.outages import OUTAGES
from teranga.store.redis_client import connect
from worker.approvals import Approvals
from worker.chores import Chore, list_chores, wake_due_rows
from worker.chores.file_faults import FileFaults
from worker.deciding import Decider
from worker.delivery import Delivery
from worker.jobs import Attendant
from worker.media import Transcriber
from worker.notices import Notices
from worker.slot import run_slot
from worker.turn import Turns

# Process managers commonly kill after 15 s.
STOP_WITHIN_SECONDS = 11
_M_ARENA_MAX = -8

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Worker:
    redis_url: str
    database: Database
    library: Library
    graph: RoutingGraph
    graph_seconds: float | None
    adapters: Mapping[str, Adapter]
    quiet_seconds: float
    messages_per_minute: int
    approve: Collection[str]
    approval_graph: ApprovalGraph
    shop_api: ShopApi
    transcriber: Transcriber | None
    webhook: OutgoingWebhook | None
    checkouts: Checkouts
    uploads: Uploads
    retention_days: int | None = None

    def run(self, slots: int) -> None:
        """Work until SIGINT or SIGTERM, then finish or hand back each running turn."""
        tune_process()
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        mailboxes = Mailboxes(connect(self.redis_url))
        book = OrderBook(self.database, mailboxes, self._profile, self.adapters)
        checkouts = replace(self.checkouts, book=book)
        editor = Editor(self.database, mailboxes.redis, lambda: self.library.current().shop)
        chores = list_chores(checkouts, editor, self.graph, self.webhook, self.retention_days)
        attendant = self._attendant(mailboxes, checkouts, editor, chores)
        heartbeats.report_model(mailboxes.redis, None)  # a restart may have mended it
        beat = partial(heartbeats.beat, mailboxes.redis, slots)
        file_faults = FileFaults(self.database, mailboxes.redis, self.library)
        timers: dict[str, tuple[float, Callable[[], object]]] = {
            "leases": (RENEW_EVERY_SECONDS, attendant.keeper.renew_all),
            "beat": (heartbeats.BEAT_EVERY_SECONDS, beat),
            "mailboxes": (0.1, mailboxes.sweep),
            "rows": (0.5, partial(wake_due_rows, self.database, mailboxes, chores)),
            "files": (CHECK_EVERY_SECONDS / 4, file_faults),
        }
        for chore in chores:
            if seconds := chore.every_seconds:
                timers[chore.address.customer] = (seconds, partial(mailboxes.wake, chore.address))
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

    def _attendant(
        self, mailboxes: Mailboxes, checkouts: Checkouts, editor: Editor, chores: list[Chore]
    ) -> Attendant:
        leases = Leases(mailboxes)
        return Attendant(
            self.database,
            leases,
            Keeper(leases),
            Turns(
                self.database,
                mailboxes,
                Decider(self.database, self.graph, self.adapters, self.library, self.graph_seconds),
                self.adapters,
                self.transcriber,
                checkouts,
                self.messages_per_minute,
                self.approve,
            ),
            Desk(self.database, mailboxes, self.adapters, self._profile, editor, self.uploads),
            Notices(self.database, mailboxes),
            Delivery(self.database, mailboxes, self.adapters, self._profile),
            Approvals(
                self.database,
                mailboxes,
                self.approval_graph,
                self.shop_api,
                self.adapters,
                self._profile,
                checkouts.providers,
            ),
            {chore.address: chore.handle for chore in chores},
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


def tune_process() -> None:
    """Tune Python and the system for many waiting threads. The slots, started after, inherit it."""
    gc.freeze()  # what was loaded so far lives for ever, and need not be scanned again
    return_free_memory()
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)  # else glibc gives threads heaps of their own
    # Each hand-over of Python's lock empties the processor's caches. With these two, a slot keeps
    # the lock until it really waits, and one that wakes does not push the running one aside.
    sys.setswitchinterval(0.05)
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    os.nice(5)  # a provider gives up on a slow webhook, whereas a turn can wait
