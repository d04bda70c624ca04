"""Writes a turn in one transaction: its messages, reply, basket, order, ticket and checkpoint."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from mimetypes import guess_type
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from graphs.context import Usage
from teranga.adapters.base import Adapter
from teranga.domain.approvals import Action
from teranga.domain.basket import Basket, Sale
from teranga.domain.explanations import Explanation, Steps
from teranga.domain.media import File, MediaError
from teranga.domain.messages import Conversation, Inbound, Outcome, metadata_in
from teranga.domain.orders import UNNUMBERED
from teranga.domain.paying import ways_to_pay
from teranga.domain.profile import Profile
from teranga.domain.quoting import Quoting
from teranga.domain.tickets import Reason, Ticket
from teranga.domain.transfers import Claim
from teranga.domain.wording import Language
from teranga.review import alerts, ratings
from teranga.review.approvals import hold
from teranga.review.echoes import record_echo
from teranga.review.handover import hand_over
from teranga.review.reach import window_is_closed
from teranga.review.suggesting import suggest_phrasing
from teranga.sales import claims, placing
from teranga.store import (
    baskets,
    conversations,
    events,
    explanations,
    media,
    outbox,
    threads,
    tickets,
    transcript,
    usage,
)
from teranga.store.lease import StaleError
from worker.intake import Situation
from worker.media import Arrival


@dataclass(frozen=True)
class Decision:
    """What a turn is about to commit. With no `reply` the bot says nothing."""

    reply: str | None = None
    route: str | None = None
    outcome: Outcome | None = None
    # Set when the conversation goes to a person.
    reason: Reason | None = None
    details: dict[str, Any] = field(default_factory=dict)
    language: Language | None = None
    checkpoint_id: str | None = None
    proposals: Sequence[tuple[Action, dict[str, str]]] = ()
    # The reply is what the customer picked from a menu.
    chosen: bool = False
    usage: Usage = field(default_factory=Usage)
    # As the graph left it. It counts only with a `checkpoint_id`.
    basket: Basket | None = None
    sale: Sale | None = None
    # A number that the customer has left for staff.
    phone: str | None = None
    claim: Claim | None = None
    rating: tuple[Ticket, int] | None = None
    # The link at which a new order can be paid.
    pay_url: str | None = None
    # Each with its caption. They go before the reply.
    photos: Sequence[tuple[Path, str]] = ()
    # The reply only says that her ticket is still with a person.
    reassures: bool = False
    # Set when the graph ran, or was to; and the traceback, if it crashed.
    steps: Steps | None = None
    error: str | None = None

    @property
    def recorded(self) -> dict[str, Any]:
        """What the transcript keeps beside the reply's text."""
        return {"route": self.route, "outcome": self.outcome, "details": self.details}


@dataclass(frozen=True)
class Commit:
    connection: Connection
    situation: Situation
    adapters: Mapping[str, Adapter]
    approve: Collection[str]
    profile: Profile
    now: float

    def write(self, new: list[Arrival], decision: Decision, *, opted_out: bool) -> None:
        connection, conversation = self.connection, self._unchanged_conversation()
        given = filter(None, (metadata_in(arrival.message.details) for arrival in reversed(new)))
        written = [arrival for arrival in new if not arrival.message.notice]
        wrote_at = max([conversation.wrote_at or 0, *(arrival.written_at for arrival in written)])
        conversations.bump(
            connection,
            conversation.id,
            name=self._name(conversation, new[-1].message),
            phone=decision.phone or conversation.phone,
            user_id=new[-1].message.details.get("user_id") or conversation.user_id,
            metadata=next(given, conversation.metadata),
            language=decision.language or conversation.language,
            checkpoint_id=decision.checkpoint_id or conversation.checkpoint_id,
            wrote_at=wrote_at,
            opted_out_at=(conversation.opted_out_at or self.now) if opted_out else None,
        )
        if opted_out:
            outbox.cancel_bot_replies(connection, conversation.id, self.now, keep_handover=False)
        was_invited = (conversation.invited_at or 0) > (conversation.wrote_at or 0)
        if was_invited and not window_is_closed(
            replace(conversation, wrote_at=wrote_at), self.adapters, self.now
        ):
            outbox.postpone(connection, conversation.id, self.now)  # what waited may now leave
        seqs = self._record(conversation, new)
        if decision.claim and decision.claim.message_id in seqs:
            claims.record(connection, decision.claim, seqs[decision.claim.message_id], self.now)
        if decision.rating:
            ratings.keep(connection, *decision.rating, self.now)
        self._keep_state(conversation, decision)
        if decision.sale:
            decision = self._sell(conversation, decision, decision.sale)
        # Of several fragments, the longest says most of why a person is needed.
        cause = max(written, key=lambda one: len(one.message.text or ""), default=None)
        unanswered = bool(written) and not new[-1].message.notice
        cause_seq = seqs[cause.message.id] if cause else None
        reply = self._act(conversation, decision, cause_seq, unanswered=unanswered)
        if seqs:
            self._account_for(conversation, decision, [*seqs.values()], reply)

    def write_again(self, decision: Decision, crash: Explanation) -> None:
        """Write what a turn that had crashed decides on another run."""
        conversation = self._unchanged_conversation()
        adopted = decision.checkpoint_id or conversation.checkpoint_id
        conversations.bump(self.connection, conversation.id, checkpoint_id=adopted)
        self._keep_state(conversation, decision)
        reply = self._act(conversation, decision, crash.last_seq, unanswered=False)
        seqs = [crash.first_seq, crash.last_seq]
        self._account_for(conversation, decision, seqs, reply or crash.reply_seq)

    def _unchanged_conversation(self) -> Conversation:
        found = conversations.find(self.connection, self.situation.address)
        if found != self.situation.conversation:
            raise StaleError
        return found or conversations.create(self.connection, self.situation.address, self.now)

    def _keep_state(self, conversation: Conversation, decision: Decision) -> None:
        if decision.checkpoint_id:
            threads.keep_only(self.connection, conversation.address.key, decision.checkpoint_id)
            if decision.basket != self.situation.basket:
                baskets.put(self.connection, conversation.id, decision.basket, self.now)

    def _account_for(
        self, conversation: Conversation, decision: Decision, seqs: list[int], reply: int | None
    ) -> None:
        if decision.steps:
            steps = decision.steps.model_copy(
                update={"route": decision.route, "outcome": decision.outcome}
            )
            turn = conversation.id, seqs[0], seqs[-1], reply
            explanations.put(self.connection, Explanation(*turn, steps, decision.error, self.now))
        if decision.usage.calls:  # last, as every turn of the day updates this row
            usage.add(self.connection, self.profile.day_at(self.now), vars(decision.usage))

    def _name(self, conversation: Conversation, message: Inbound) -> str | None:
        if conversation.channel == "web":
            return conversation.name or self.profile.say("visitor", number=conversation.id)
        return (conversation.renamed_by and conversation.name) or message.name or conversation.name

    def _sell(self, conversation: Conversation, decision: Decision, sale: Sale) -> Decision:
        order = placing.sell(
            self.connection, conversation.id, sale, self.profile, self.now, decision.pay_url
        )
        if not decision.reply:
            return decision
        say = Quoting(self.profile, decision.language)
        ways = ways_to_pay(order, say) if sale.basket and not sale.proposal else []
        reply = "\n".join([decision.reply.replace(UNNUMBERED, order.reference), *ways])
        return replace(decision, reply=reply)

    def _record(self, conversation: Conversation, new: list[Arrival]) -> dict[str, int]:
        """Return the `seq` of each of the customer's messages, by its id."""
        seqs = {}
        for arrival in new:
            if arrival.message.notice == "echo":
                record_echo(
                    self.connection, conversation.id, arrival.message, self.profile, self.now
                )
            elif not arrival.message.notice:
                said = transcript.record(
                    self.connection, conversation.id, arrival.message, arrival.at
                )
                seq = seqs[arrival.message.id] = said.seq
                for file in arrival.files:
                    media.add(self.connection, seq, file)
                events.add_for_message(self.connection, "message.created", said, self.now)
                if ticket := self.situation.ticket:
                    alerts.tell(
                        self.connection, ticket.agent, "relay", ticket, self.now, message_seq=seq
                    )
        return seqs

    def _act(
        self, conversation: Conversation, decision: Decision, cause: int | None, *, unanswered: bool
    ) -> int | None:
        """Return the reply's `seq`, if one is queued."""
        connection, profile, now = self.connection, self.profile, self.now
        speaks = decision.reply is not None and not decision.reassures
        decision = _hold_back(
            connection, conversation.id, self.situation, decision, self.approve, profile, now
        )
        if decision.reason:
            hand_over(
                connection,
                conversation.id,
                decision.reason,
                profile,
                now,
                announced=speaks,
                cause_seq=cause,
            )
        elif (
            unanswered
            and (not speaks or decision.phone)
            and (ticket := tickets.unfinished(connection, conversation.id))
        ):
            idle_at = now + profile.idle_minutes * 60
            remind_at = min(ticket.remind_at or idle_at, idle_at)
            tickets.change(connection, ticket, unread=True, remind_at=remind_at)
            alerts.call_again(connection, ticket, now, graver=False)
        if decision.reassures and self.situation.ticket:
            tickets.change(connection, self.situation.ticket, reassured_at=now)
        if decision.reply is None:
            return None
        for path, caption in decision.photos:
            with suppress(OSError, MediaError):  # the price still goes
                photo = File(guess_type(path)[0] or "", path.read_bytes())
                outbox.add(connection, conversation, now, photo, author="bot", text=caption)
        reply = outbox.add(
            connection, conversation, now, author="bot", text=decision.reply, **decision.recorded
        )
        if decision.chosen:
            suggest_phrasing(connection, conversation, now)
        return reply.seq


def _hold_back(
    connection: Connection,
    conversation_id: int,
    situation: Situation,
    decision: Decision,
    approve: Collection[str],
    profile: Profile,
    now: float,
) -> Decision:
    """Add the turn's approvals, and return what is left to do at once."""
    waiting = {(other.action, other.args.get("order")) for other in situation.approvals}
    for action, args in decision.proposals:
        if (action, args.get("order")) not in waiting:
            waiting.add((action, args.get("order")))
            hold(connection, conversation_id, action, args, profile, now)
    if decision.reply is None or decision.reason == "urgent":
        return decision

    text, recorded = decision.reply, {"details": decision.recorded}
    # A failure is not an opinion to be approved, and an open ticket is already with staff.
    if (
        "escalate" in approve
        and decision.reason not in {None, "error", "paused"}
        and not situation.ticket
    ):
        if ("escalate", None) not in waiting:
            args = {"reason": decision.reason, "text": text}
            hold(connection, conversation_id, "escalate", args, profile, now, **recorded)
        return replace(decision, reply=None, reason=None)
    if "reply" in approve:
        hold(connection, conversation_id, "reply", {"text": text}, profile, now, **recorded)
        return replace(decision, reply=None)
    return decision
