"""Runs one turn: reads the mailbox, runs the graph, then commits everything at once."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from typing import TypeVar

from sqlalchemy import Connection

from graphs.context import Context
from graphs.routing import RoutingGraph
from teranga.adapters.base import Adapter, carries_files, phone_of
from teranga.domain.messages import STORED_CHANNELS, Inbound, log_name
from teranga.domain.profile import Profile
from teranga.domain.quoting import Quoting
from teranga.knowledge.library import Library
from teranga.sales.checkouts import Checkouts
from teranga.store import changes, counters, orders, tickets
from teranga.store.database import Database
from teranga.store.lease import MAX_LETTERS_A_TURN, MAX_TRIES, Lease, StaleError
from teranga.store.mailbox import Letter, Mailboxes
from worker import additions, visitors
from worker.commit import Commit, Decision
from worker.intake import (
    RESTORED,
    Situation,
    home_of,
    is_flood,
    is_opted_out,
    read_situation,
    says_stop,
)
from worker.media import Arrival, Transcriber, arrivals_of, fetch_media, for_one_turn
from worker.paying import about_paying
from worker.thread import run_graph

T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Turns:
    database: Database
    mailboxes: Mailboxes
    graph: RoutingGraph
    adapters: Mapping[str, Adapter]
    transcriber: Transcriber | None
    library: Library
    checkouts: Checkouts
    messages_per_minute: int
    approve: Collection[str]

    def profile(self) -> Profile:
        return self.library.current().shop.profile

    def take(self, lease: Lease) -> None:
        began, letters = time.monotonic(), for_one_turn(_of_one_kind(lease.letters))
        waiting = arrivals_of(letters)
        arrived_at = self.database.now() - (lease.taken_at - letters[0].arrived_at)
        with self.database.read() as connection:
            ids = [arrival.message.id for arrival in waiting]
            situation = read_situation(connection, lease.address, ids, arrived_at)
            new = [arrival for arrival in waiting if arrival.message.id not in situation.recorded]
            times = [arrival.at for arrival in new]
            flood = bool(new) and is_flood(connection, situation, times, self.messages_per_minute)
            home = home_of(connection, situation, [arrival.message for arrival in new])
        if home:
            self.mailboxes.post(replace(arrival.message, customer=home) for arrival in new)
        if home or not new:
            self.mailboxes.remove(lease.address, letters)
            return

        self.library.catch_up(situation.edition)
        adapter = self.adapters.get(lease.address.channel)
        opted_out = is_opted_out(
            bool(situation.conversation and situation.conversation.opted_out_at),
            (arrival.message for arrival in new if _bears_on_consent(arrival.message)),
            needs_start=bool(adapter and adapter.needs_start(lease.address.customer)),
        )
        for arrival in new:
            if arrival.message.restored:
                arrival.message.details[RESTORED] = "yes"
            if adapter and "media" in arrival.message.details and lease.tries <= MAX_TRIES:
                fetch_media(arrival, adapter, None if flood else self.transcriber)
        decision = self._decide(lease, situation, new, flood=flood, opted_out=opted_out)
        traces = [log_name(arrival.message.id) for arrival in new]
        phone = visitors.number_left(situation, [x.message for x in new], self.profile().country)
        decision = replace(decision, details={**decision.details, "traces": traces}, phone=phone)
        if decision.sale and not decision.sale.order:
            link = self.checkouts.new_link(lease.address.channel, self.profile().currency.code)
            decision = replace(decision, pay_url=link)
        # Two customers may want the last piece, so an order against a stock count is written alone.
        only = None if decision.sale and decision.sale.limits else lease.address
        with self.database.write(only) as connection:
            lease.check()
            now = self.database.now()
            commit = Commit(connection, situation, self.adapters, self.approve, self.profile(), now)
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

    def _decide(
        self,
        lease: Lease,
        situation: Situation,
        new: list[Arrival],
        *,
        flood: bool,
        opted_out: bool,
    ) -> Decision:
        ticket, arrived = situation.ticket, [arrival.message for arrival in new]
        messages = [message for message in arrived if not (message.notice or says_stop(message))]
        if not flood and (reply := visitors.own_reply(situation, arrived, self.profile())):
            return Decision(reply, "simple", "answered")
        if not messages or any(message.notice == "echo" for message in arrived):
            return Decision()
        is_silent = bool(ticket and ticket.silences_bot)
        if any(message.restored for message in messages) or flood or opted_out:
            is_flood = flood and not messages[0].restored
            return Decision(reason=None if is_silent else "flood" if is_flood else "undelivered")
        if lease.tries > MAX_TRIES:
            sorry = Decision(self.profile().say("handover_error"), "human", "escalated", "error")
            return Decision() if is_silent else self._finished(sorry, "", situation)

        text, context = "\n".join(m.text or "" for m in messages), self._context(situation)
        say, now = Quoting(self.profile(), situation.language), self.database.now()
        paying = about_paying(situation, new, context.orders, say)
        urgent = say.profile.urgent_answer(text)
        if is_silent:
            return Decision(reason=None if urgent is None else "urgent", claim=paying.claim)
        if urgent is not None:
            reply = f"{urgent}\n{say('handover_urgent')}".strip()
            decision = Decision(reply, "human", "escalated", "urgent")
        elif situation.paused:
            promise = say.profile.handover("handover_error", say.language, now)
            decision = Decision(promise, "human", "escalated", "paused")
        elif paying.reply:
            decision = paying
        else:
            with self._typing(messages[-1]):
                decision = run_graph(self.graph, situation, messages, context, self._steps(lease))
            if self._owner_has_written(lease):
                raise StaleError
        return self._finished(replace(decision, claim=paying.claim), text, situation)

    def _finished(self, decision: Decision, text: str, situation: Situation) -> Decision:
        shop, now = self.library.current().shop, self.database.now()
        can_send = carries_files(situation.address.channel, self.adapters)
        say = Quoting(shop.profile, decision.language or situation.language)
        decision = additions.with_photos(decision, text, shop, can_send=can_send)
        decision = visitors.with_where_to_look(decision, situation, shop.profile)
        decision = additions.while_she_waits(decision, situation, say, now)
        if decision.reason == "urgent":
            return decision
        return additions.with_announcements(decision, text, situation, shop, now)

    def _context(self, situation: Situation) -> Context:
        def hers(rows: Callable[[Connection, int], list[T]]) -> list[T]:
            if situation.conversation is None:
                return []
            with self.database.read() as connection:
                return rows(connection, situation.conversation.id)

        def held(since: float) -> dict[str, float]:
            with self.database.read() as connection:
                return orders.held(connection, since)

        phone = phone_of(situation.address, self.adapters, self.profile().country)
        return Context(
            phone=phone,
            # A program that names its own customers knows how to reach them.
            needs_phone=not phone and situation.address.channel != "api",
            tickets=lambda: hers(tickets.of),
            orders=cache(lambda: hers(orders.of)),
            held=cache(held),
        )

    def _steps(self, lease: Lease) -> Callable[[str], None] | None:
        """Return what announces the graph's steps, on the channels that can show them."""
        if lease.address.channel not in STORED_CHANNELS:
            return None
        return lambda step: changes.announce(self.mailboxes.redis, lease.address, step=step)

    @contextmanager
    def _typing(self, message: Inbound) -> Iterator[None]:
        def show() -> None:
            with suppress(Exception):
                self.adapters[message.channel].show_typing(message)

        sign = threading.Thread(target=show, daemon=True)
        sign.start()
        yield
        sign.join(1)  # a sign that came after the reply would stay on the screen

    def _owner_has_written(self, lease: Lease) -> bool:
        """Whether the owner replied from the WhatsApp app during this turn.

        That is not in SQL yet, so look in Redis.
        """
        if lease.address.channel in STORED_CHANNELS:
            return False
        later = for_one_turn(self.mailboxes.peek(lease.address, MAX_LETTERS_A_TURN))
        return any(letter.body.get("notice") == "echo" for letter in later[len(lease.letters) :])


def _of_one_kind(letters: Sequence[Letter]) -> list[Letter]:
    """Return the first letters that are all restored, or all new: the bot answers only the new."""
    runs = groupby(letters, key=lambda letter: bool(letter.body.get("restored")))
    return next((list(run) for _, run in runs), [])


def _bears_on_consent(message: Inbound) -> bool:
    """Say no for a restored message that would lift a STOP, which may have come after it."""
    return not message.restored or message.notice == "opt_out" or says_stop(message)
