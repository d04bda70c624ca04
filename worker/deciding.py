"""Decides what a turn says and does: by a rule where one holds, and else by the graph."""

import logging
import traceback
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TypeVar

from sqlalchemy import Connection

from graphs.context import Context
from graphs.routing import RoutingGraph
from teranga.adapters.base import Adapter, carries_files, phone_of
from teranga.domain.explanations import Steps
from teranga.domain.limits import storable
from teranga.domain.messages import Inbound, metadata_in
from teranga.domain.profile import Profile
from teranga.domain.quoting import Quoting
from teranga.domain.time_limit import within
from teranga.knowledge.library import Library
from teranga.store import orders, tickets
from teranga.store.database import Database
from teranga.store.lease import MAX_TRIES
from teranga.store.outages import OUTAGES
from worker import additions, fragments, visitors
from worker.commit import Decision
from worker.intake import Situation, says_stop
from worker.media import Arrival
from worker.paying import about_paying
from worker.rating import about_rating
from worker.thread import run_graph

_ERROR_LENGTH = 4000
T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """How this try of a turn is to run the graph."""

    tries: int = 1
    # Entered for as long as the graph runs.
    thinking: Callable[[], AbstractContextManager[None]] = nullcontext
    on_step: Callable[[str], None] | None = None


@dataclass(frozen=True)
class Decider:
    database: Database
    graph: RoutingGraph
    adapters: Mapping[str, Adapter]
    library: Library
    graph_seconds: float | None = None

    def profile(self) -> Profile:
        return self.library.current().shop.profile

    def decide(
        self, situation: Situation, new: list[Arrival], run: Run, *, flood: bool, opted_out: bool
    ) -> Decision:
        ticket, arrived = situation.ticket, [arrival.message for arrival in new]
        messages = [m for m in arrived if not (m.notice or says_stop(m) or "standby" in m.details)]
        if not flood and (reply := visitors.reply_to_stop(situation, arrived, self.profile())):
            return Decision(reply, "simple", "answered")
        if not messages or any(message.notice == "echo" for message in arrived):
            return Decision()
        is_silent = bool(ticket and ticket.silences_bot)
        if any(message.restored for message in messages) or flood or opted_out:
            is_flood = flood and not messages[0].restored
            return Decision(reason=None if is_silent else "flood" if is_flood else "undelivered")
        if run.tries > MAX_TRIES:
            sorry = self._crashed(situation, "The worker died or failed on each try: see its log.")
            return Decision() if is_silent else self._finished(sorry, "", situation)

        text, context = (
            "\n".join(m.text or "" for m in messages),
            self._context(situation, messages),
        )
        say, now = Quoting(self.profile(), situation.language), self.database.now()
        paying = about_paying(situation, new, context.orders, say)
        urgent = say.profile.urgent_answer(text)
        is_idle = not (situation.basket or ticket) and all(m.kind == "text" for m in messages)
        if is_silent:
            return Decision(reason=None if urgent is None else "urgent", claim=paying.claim)
        if urgent is not None:
            reply = f"{urgent}\n{say('handover_urgent')}".strip()
            decision = Decision(reply, "human", "escalated", "urgent")
        elif rated := about_rating(situation, messages, context.tickets, say):
            decision = rated
        elif situation.paused:
            promise = say.profile.handover("handover_error", say.language, now)
            decision = Decision(promise, "human", "escalated", "paused")
        elif paying.reply:
            decision = paying
        elif not paying.claim and (thanks := visitors.reply_to_number(situation, messages, say)):
            decision = Decision(thanks, "simple", "answered")
        elif is_idle and fragments.is_a_preamble(text) and not fragments.has_a_subject(messages):
            decision = fragments.go_on(say)
        else:
            with run.thinking():
                whole = fragments.completed(messages, situation)
                decision = self._by_the_graph(situation, whole, context, run)
            is_lost = decision.reason == "unknown" or decision.route == "off_topic"
            if is_idle and is_lost and fragments.is_cut_short(text):
                decision = fragments.go_on(say, decision)
        return self._finished(replace(decision, claim=paying.claim), text, situation)

    def _by_the_graph(
        self, situation: Situation, messages: list[Inbound], context: Context, run: Run
    ) -> Decision:
        """A crash is left to be tried again, until the last try. A hang is not."""
        call = partial(run_graph, self.graph, situation, messages, context, run.on_step)
        try:
            if self.graph_seconds is None:
                return call()
            return within(self.graph_seconds, partial(copy_context().run, call))
        except OUTAGES:
            raise
        except Exception as error:
            is_late = isinstance(error, TimeoutError) and not error.args
            if run.tries < MAX_TRIES and not is_late:
                raise
            log.exception("the turn crashed", extra={"tries": run.tries})
            late = f"TimeoutError: the graph gave no reply within {self.graph_seconds} s."
            crashed = self._crashed(situation, late if is_late else traceback.format_exc())
            return replace(crashed, steps=context.steps.model_copy(deep=True), usage=context.usage)

    def _crashed(self, situation: Situation, error: str) -> Decision:
        sorry = self.profile().handover("handover_error", situation.language, self.database.now())
        error = storable(error[-_ERROR_LENGTH:])
        return Decision(sorry, "human", "escalated", "error", steps=Steps(), error=error)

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

    def _context(self, situation: Situation, messages: list[Inbound]) -> Context:
        def hers(rows: Callable[[Connection, int], list[T]]) -> list[T]:
            if situation.conversation is None:
                return []
            with self.database.read() as connection:
                return rows(connection, situation.conversation.id)

        def held(since: float) -> dict[str, float]:
            with self.database.read() as connection:
                return orders.held(connection, since)

        phone = phone_of(situation.address, self.adapters, self.profile().country)
        given = [found for message in messages if (found := metadata_in(message.details))]
        known = situation.conversation.metadata if situation.conversation else None
        return Context(
            phone=phone,
            metadata=given[-1] if given else known or {},
            # A program that names its own customers knows how to reach them.
            needs_phone=not phone and situation.address.channel != "api",
            tickets=lambda: hers(tickets.of),
            orders=cache(lambda: hers(orders.of)),
            held=cache(held),
        )
