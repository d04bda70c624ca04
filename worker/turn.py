"""Runs one turn: reads the mailbox, runs the graph, then commits everything at once."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from teranga.adapters.base import Adapter
from teranga.domain.messages import STORED_CHANNELS, Inbound, log_name
from teranga.sales.checkouts import Checkouts
from teranga.store import changes, counters
from teranga.store.database import Database
from teranga.store.lease import MAX_LETTERS_A_TURN, MAX_TRIES, Lease, StaleError
from teranga.store.mailbox import Letter, Mailboxes
from worker import subjects, visitors
from worker.commit import Commit
from worker.deciding import Decider, Run
from worker.intake import RESTORED, home_of, is_flood, is_opted_out, read_situation, says_stop
from worker.media import Transcriber, arrivals_of, fetch_media, for_one_turn
from worker.notices import Notices, as_edited
from worker.retrying import run_again

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turns:
    database: Database
    mailboxes: Mailboxes
    decider: Decider
    adapters: Mapping[str, Adapter]
    transcriber: Transcriber | None
    checkouts: Checkouts
    messages_per_minute: int
    approve: Collection[str]

    def take(self, lease: Lease) -> None:
        began, letters = time.monotonic(), for_one_turn(_of_one_kind(as_edited(lease.letters)))
        waiting, profile = arrivals_of(letters), self.decider.profile()
        if waiting[0].message.notice == "retry":
            run_again(self.decider, lease, waiting[0].message.details["agent"], self.approve)
            self.mailboxes.remove(lease.address, letters)
            changes.announce(self.mailboxes.redis, lease.address, ticket=True)
            return
        arrived_at = self.database.now() - (lease.taken_at - letters[0].arrived_at)
        with self.database.read() as connection:
            ids = [arrival.message.id for arrival in waiting]
            situation = read_situation(connection, lease.address, ids, arrived_at)
            new = [arrival for arrival in waiting if arrival.message.id not in situation.recorded]
            times = [arrival.at for arrival in new]
            flood = bool(new) and is_flood(connection, situation, times, self.messages_per_minute)
            subjects.find_quoted(connection, situation, [arrival.message for arrival in new])
            home = home_of(connection, situation, [arrival.message for arrival in new])
        if home:
            self.mailboxes.post(replace(arrival.message, customer=home) for arrival in new)
        if home or not new:
            self.mailboxes.remove(lease.address, letters)
            return

        self.decider.library.catch_up(situation.edition)
        adapter = self.adapters.get(lease.address.channel)
        opted_out = is_opted_out(
            bool(situation.conversation and situation.conversation.opted_out_at),
            (arrival.message for arrival in new if _bears_on_consent(arrival.message)),
            needs_start=bool(adapter and adapter.needs_start(lease.address.customer)),
        )
        for arrival in new:
            subjects.name_products(arrival.message, self.decider.library.current().shop)
            if arrival.message.restored:
                arrival.message.details[RESTORED] = "yes"
            if adapter and "media" in arrival.message.details and lease.tries <= MAX_TRIES:
                fetch_media(arrival, adapter, None if flood else self.transcriber)
        run = Run(lease.tries, partial(self._thinking, lease, new[-1].message), self._steps(lease))
        decision = self.decider.decide(situation, new, run, flood=flood, opted_out=opted_out)
        traces = [log_name(arrival.message.id) for arrival in new]
        phone = visitors.number_left(situation, [x.message for x in new], profile.country)
        decision = replace(decision, details={**decision.details, "traces": traces}, phone=phone)
        if decision.sale and not decision.sale.order:
            link = self.checkouts.new_link(lease.address.channel, profile.currency.code)
            decision = replace(decision, pay_url=link)
        # Two customers may want the last piece, so an order against a stock count is written alone.
        only = [] if decision.sale and decision.sale.limits else [lease.address]
        with self.database.write(*only) as connection:
            lease.check()
            now = self.database.now()
            commit = Commit(connection, situation, self.adapters, self.approve, profile, now)
            commit.write(new, decision, opted_out=opted_out)
        seconds = round(time.monotonic() - began, 3)
        counters.count_turn(self.mailboxes.redis, decision.route, decision.outcome, seconds)
        self.mailboxes.remove(lease.address, letters)
        is_selling = decision.sale or decision.basket or situation.basket or decision.claim
        plain = decision.outcome == "answered" and not (
            situation.ticket or decision.proposals or is_selling
        )
        changes.announce(
            self.mailboxes.redis, lease.address, ticket=not plain or "reply" in self.approve
        )
        log.info(
            "turn",
            extra={
                "traces": traces,
                "route": decision.route,
                "outcome": decision.outcome,
                "reason": decision.reason,
                "seconds": seconds,
            },
        )

    def _steps(self, lease: Lease) -> Callable[[str], None] | None:
        """Return what announces the graph's steps, on the channels that can show them."""
        if lease.address.channel not in STORED_CHANNELS:
            return None
        return lambda step: changes.announce(self.mailboxes.redis, lease.address, step=step)

    @contextmanager
    def _thinking(self, lease: Lease, message: Inbound) -> Iterator[None]:
        """Show a typing sign, and void the turn if the owner replies meanwhile."""

        def show() -> None:
            with suppress(Exception):
                self.adapters[message.channel].show_typing(message)

        sign = threading.Thread(target=show, daemon=True)
        sign.start()
        yield
        sign.join(1)  # a sign that came after the reply would stay on the screen
        if self._owner_has_written(lease):
            raise StaleError

    def _owner_has_written(self, lease: Lease) -> bool:
        """Whether the owner replied from one of Meta's apps during this turn.

        That is not in SQL yet, so look in Redis.
        """
        if lease.address.channel in STORED_CHANNELS:
            return False
        later = for_one_turn(self.mailboxes.peek(lease.address, MAX_LETTERS_A_TURN))
        echoes = (x for x in later[len(lease.letters) :] if x.body.get("notice") == "echo")
        return not all(map(Notices(self.database, self.mailboxes).is_own_echo, echoes))


def _of_one_kind(letters: Sequence[Letter]) -> list[Letter]:
    """Return the first letters that are all restored, all retries or all new."""
    runs = groupby(
        letters, lambda x: (bool(x.body.get("restored")), x.body.get("notice") == "retry")
    )
    return next((list(run) for _, run in runs), [])


def _bears_on_consent(message: Inbound) -> bool:
    """Say no for a restored message that would lift a STOP, which may have come after it."""
    return not message.restored or message.notice == "opt_out" or says_stop(message)
