"""Deals with the letters that need no turn: edits, unsends, reads, moves and our own echoes."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from teranga.care import changing
from teranga.domain.delivery import Receipt
from teranga.domain.messages import Address, Conversation, Inbound, Message
from teranga.store import (
    changes,
    conversations,
    erased_ids,
    events,
    outbox,
    sends,
    tickets,
    transcript,
)
from teranga.store.database import Database
from teranga.store.lease import Lease
from teranga.store.mailbox import Letter, Mailboxes

AMENDMENTS = {"edit", "unsent", "moved", "read"}
# How many of the last messages an echo or a read can be about.
_RECENT = 30
# A shorter piece of a reply, such as "Oui", may well be the owner's own.
_SHORTEST_PART = 40


@dataclass(frozen=True)
class Notices:
    database: Database
    mailboxes: Mailboxes

    def serve(self, lease: Lease) -> bool:
        """Return whether any letter was dealt with, so that the mailbox must be read again."""
        done, waiting = [], False
        for letter in lease.letters:
            notice = letter.body.get("notice")
            if notice == "echo" and self.is_own_echo(letter, settle=True):
                done.append(letter)
            # An edit or a move waits for the messages before it to be recorded.
            elif notice in AMENDMENTS and not (waiting and notice in {"edit", "moved"}):
                self._apply(lease, Inbound(**letter.body))
                done.append(letter)
            else:
                waiting = True
        if done:
            self.mailboxes.remove(lease.address, done)
        return bool(done)

    def is_own_echo(self, letter: Letter, *, settle: bool = False) -> bool:
        """Only the lease's holder sends, so a send's response is recorded by now, or never will be.

        If it never will, the echo is known by its words, and can `settle` that the reply has left.
        """
        echo = Inbound(**letter.body)
        sent = Receipt(echo.channel, echo.id, "sent")
        with self.database.read() as connection:
            # A status alone is no proof: the owner's own messages get them too.
            if sends.address_of(connection, sent) or erased_ids.among(
                connection, echo.address, [echo.id]
            ):
                return True
            hers = conversations.find(connection, echo.address)
            recent = transcript.latest(connection, hers.id, _RECENT) if hers else []
        reply = next((reply for reply in recent if _may_have_caused(reply, echo)), None)
        if reply and settle:
            text = (reply.text or "").strip()
            with self.database.write(echo.address) as connection:
                erased_ids.add(connection, echo.address, [echo.id])
                if text.endswith(echo.text) if echo.text else not text:  # its last part
                    sends.note(connection, sent, self.database.now(), reply.seq)
        return reply is not None

    def _apply(self, lease: Lease, notice: Inbound) -> None:
        # All but a read are rare, and may reach a conversation under another address.
        only = [lease.address] if notice.notice == "read" else []
        with self.database.write(*only) as connection:
            lease.check()
            hers, now = conversations.find(connection, lease.address), self.database.now()
            if not hers and (user_id := notice.details.get("user_id")):
                hers = conversations.known_as(connection, notice.channel, user_id)
            if notice.notice == "unsent":  # it may be waiting, or come again
                erased_ids.add(connection, lease.address, [notice.details.get("of", "")])
            if hers is None:
                return
            if notice.notice == "read":
                _mark_read(connection, hers, notice.details.get("until", ""), now)
            elif notice.notice == "moved":
                _move(connection, hers, notice, now)
            else:
                _amend(connection, hers, notice)
        changes.announce(self.mailboxes.redis, hers.address, ticket=notice.notice != "read")


def as_edited(letters: Sequence[Letter]) -> list[Letter]:
    """The letters that a turn takes, with the words that later ones give them."""
    edits = {
        letter.body["details"].get("of"): letter.body["text"]
        for letter in letters
        if letter.body.get("notice") == "edit"
    }

    def edited(letter: Letter) -> Letter:
        body = letter.body
        text = edits.get(body["details"].get("alias", body["id"]), body["text"])
        return Letter(letter.raw, letter.arrived_at, body | {"text": text})

    return [edited(letter) for letter in letters if letter.body.get("notice") not in AMENDMENTS]


def _may_have_caused(reply: Message, echo: Inbound) -> bool:
    if reply.status != "unknown":
        return False
    if not echo.text:
        return reply.kind != "text"
    said, text = echo.text.strip(), (reply.text or "").strip()
    return said == text or (len(said) >= _SHORTEST_PART and said in text)


def _mark_read(connection: Connection, hers: Conversation, until: str, now: float) -> None:
    for reply in transcript.latest(connection, hers.id, _RECENT) if until.isdecimal() else ():
        if reply.status in {"sent", "delivered"} and reply.created_at <= float(until) / 1000:
            outbox.move(connection, reply.seq, "read", now)


def _amend(connection: Connection, hers: Conversation, notice: Inbound) -> None:
    message = transcript.named(connection, hers, notice.details.get("of", ""))
    if not (message and message.author == "customer"):
        return
    if notice.notice == "unsent":
        changing.unsend(connection, hers, message)
    else:
        changing.edit(connection, message, notice)
    if ticket := tickets.unfinished(connection, hers.id):
        tickets.change(connection, ticket, unread=True)


def _move(connection: Connection, hers: Conversation, notice: Inbound, now: float) -> None:
    to = Address(notice.channel, notice.details["to"])
    if to == hers.address or erased_ids.among(connection, hers.address, [notice.id]):
        return
    erased_ids.add(connection, hers.address, [notice.id])  # the number may go to someone else
    begun = conversations.find(connection, to)
    found = (tickets.unfinished(connection, one.id) for one in (hers, begun) if one)
    # A conversation has one unfinished ticket: one that an agent holds, or else the more urgent.
    both = sorted(filter(None, found), key=lambda one: (one.status != "claimed", one.rank))
    for other in both[1:]:
        ended = {"status": "closed", "closed_at": now, "agent": None, "remind_at": None}
        events.add(connection, "ticket.closed", tickets.change(connection, other, **ended), now)
        graver = min(both, key=lambda one: one.rank)
        tickets.change(connection, both[0], unread=True, reason=graver.reason, rank=graver.rank)
    changing.renumber(connection, hers, to)
