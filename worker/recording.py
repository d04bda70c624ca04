"""A turn's one transaction: its messages, its reply, its ticket and its checkpoint."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from teranga.adapters.base import Adapter
from teranga.domain.messages import Conversation
from teranga.domain.profile import Profile
from teranga.review import alerts
from teranga.review.echoes import record_echo
from teranga.review.handover import hand_over
from teranga.review.reach import window_is_closed
from teranga.review.suggesting import suggest_phrasing
from teranga.store import conversations, media, outbox, threads, tickets, transcript, usage
from teranga.store.lease import StaleError
from worker.arrivals import Arrival
from worker.holding import hold_back
from worker.situation import Situation
from worker.thinking import Decision


@dataclass(frozen=True)
class Recording:
    connection: Connection
    situation: Situation
    adapters: Mapping[str, Adapter]
    approve: Collection[str]
    profile: Profile
    now: float

    def commit(self, new: list[Arrival], decision: Decision, *, opted_out: bool) -> None:
        connection, address = self.connection, self.situation.address
        found = conversations.find(connection, address)
        if found != self.situation.conversation:
            raise StaleError
        conversation = found or conversations.create(connection, address, self.now)
        written = [arrival for arrival in new if not arrival.message.notice]
        wrote_at = max([conversation.wrote_at or 0, *(arrival.written_at for arrival in written)])
        conversations.bump(
            connection,
            conversation.id,
            name=new[-1].message.name or conversation.name,
            user_id=new[-1].message.details.get("user_id") or conversation.user_id,
            language=decision.language or conversation.language,
            checkpoint_id=decision.checkpoint_id or conversation.checkpoint_id,
            wrote_at=wrote_at,
            opted_out_at=(conversation.opted_out_at or self.now) if opted_out else None,
        )
        if decision.checkpoint_id:
            threads.keep_only(connection, address.key, decision.checkpoint_id)
        if opted_out:
            outbox.cancel_bot_replies(connection, conversation.id, self.now, keep_handover=False)
        was_invited = (conversation.invited_at or 0) > (conversation.wrote_at or 0)
        if was_invited and not window_is_closed(
            replace(conversation, wrote_at=wrote_at), self.adapters, self.now
        ):
            outbox.postpone(connection, conversation.id, self.now)  # what waited may now leave
        self._record(conversation, new)
        self._act(conversation, decision, unanswered=bool(written) and not new[-1].message.notice)
        if decision.usage.calls:  # last, as every turn of the day updates this row
            usage.add(connection, self.profile.day_at(self.now), vars(decision.usage))

    def _record(self, conversation: Conversation, new: list[Arrival]) -> None:
        for arrival in new:
            if arrival.message.notice == "echo":
                record_echo(
                    self.connection, conversation.id, arrival.message, self.profile, self.now
                )
            elif not arrival.message.notice:
                seq = transcript.record(
                    self.connection, conversation.id, arrival.message, arrival.at
                )
                for file in arrival.files:
                    media.add(self.connection, seq, file)
                if ticket := self.situation.ticket:
                    alerts.tell(
                        self.connection, ticket.agent, "relay", ticket, self.now, message_seq=seq
                    )

    def _act(self, conversation: Conversation, decision: Decision, *, unanswered: bool) -> None:
        connection, profile, now = self.connection, self.profile, self.now
        speaks = decision.reply is not None
        decision = hold_back(
            connection, conversation.id, self.situation, decision, self.approve, profile, now
        )
        if decision.reason:
            hand_over(connection, conversation.id, decision.reason, profile, now, announced=speaks)
        elif (
            unanswered
            and not speaks
            and (ticket := tickets.unfinished(connection, conversation.id))
        ):
            tickets.change(connection, ticket, unread=True)
            alerts.call_again(connection, ticket, now, graver=False)
        if decision.reply is not None:
            outbox.add(
                connection,
                conversation,
                now,
                author="bot",
                text=decision.reply,
                **decision.recorded,
            )
            if decision.chosen:
                suggest_phrasing(connection, conversation, now)
