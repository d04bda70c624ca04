"""Reads what a turn needs to know: the conversation, the customer's consent, and any flood."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from sqlalchemy import Connection

from graphs.state import WINDOW
from teranga.domain.approvals import Approval
from teranga.domain.basket import BASKET_SECONDS, Basket
from teranga.domain.messages import Address, Conversation, Inbound, Message
from teranga.domain.text import tokens
from teranga.domain.tickets import Ticket
from teranga.domain.wording import Language
from teranga.store import (
    approvals,
    baskets,
    conversations,
    erased_ids,
    switches,
    tickets,
    transcript,
)

# In the details of a message that came back from a backup. The bot is not shown it, or it would
# answer it along with the next.
RESTORED = "restored"
_STOP = (["stop"], ["arret"], ["stopall"], ["unsubscribe"])
_START = (["start"], ["unstop"], ["debut"])
# So many replies in so short a time are an exchange with a bot, if they or hers go round.
LOOP_REPLIES, LOOP_SECONDS, LOOP_TEXTS, LOOP_REPEATS = 8, 300, 4, 3
# Two bots take turns, and the quiet time keeps them under any limit by the minute.
# So the bot's own replies are limited too: this many minutes' worth in an hour.
MINUTES_WORTH_AN_HOUR = 3


@dataclass(frozen=True)
class Situation:
    address: Address
    conversation: Conversation | None = None
    ticket: Ticket | None = None
    recent: list[Message] = field(default_factory=list)
    # Those of the waiting ids that an earlier turn has already recorded, or that were erased.
    recorded: set[str] = field(default_factory=set)
    approvals: list[Approval] = field(default_factory=list)
    paused: bool = False
    basket: Basket | None = None
    # When the first of the waiting messages came, by the database's clock.
    arrived_at: float = 0
    # Changes with each of staff's edits.
    edition: str = ""

    @property
    def language(self) -> Language | None:
        return self.conversation.language if self.conversation else None

    @property
    def settled_seq(self) -> int:
        return self.conversation.settled_seq if self.conversation else 0


def read_situation(
    connection: Connection, address: Address, waiting: Sequence[str], arrived_at: float
) -> Situation:
    conversation = conversations.find(connection, address)
    states = switches.current(connection)
    paused, edition = switches.PAUSED in states, states.get(switches.EDITION, "")
    erased = erased_ids.among(connection, address, waiting)
    if conversation is None:
        return Situation(address, recorded=erased, paused=paused, edition=edition)
    recent = transcript.latest(connection, conversation.id, WINDOW)
    return Situation(
        address,
        conversation,
        tickets.unfinished(connection, conversation.id),
        [message for message in recent if RESTORED not in message.details],
        transcript.recorded_ids(connection, conversation.id, waiting) | erased,
        approvals.unfinished(connection, conversation.id),
        paused,
        baskets.of(connection, conversation.id, arrived_at - BASKET_SECONDS),
        arrived_at,
        edition,
    )


def home_of(connection: Connection, situation: Situation, new: Sequence[Inbound]) -> str | None:
    """Return the id under which this customer already has a conversation, if it is another.

    WhatsApp names her by her phone or by her user id, and a STOP or a claim must hold for both.
    """
    user_ids = [found for message in new if (found := message.details.get("user_id"))]
    if situation.conversation or not user_ids:
        return None
    known = conversations.known_as(connection, situation.address.channel, user_ids[-1])
    return known.customer if known else None


def says_stop(message: Inbound) -> bool:
    """Whether the whole message is an opt-out: "stop, je me suis trompé" is not."""
    return message.kind == "text" and not message.notice and tokens(message.text or "") in _STOP


def is_opted_out(was: bool, arrived: Iterable[Inbound], *, needs_start: bool) -> bool:
    for message in arrived:
        if message.notice == "opt_out" or says_stop(message):
            was = True
        elif message.notice == "opt_in" or tokens(message.text or "") in _START:
            was = False
        elif not message.notice:
            was = was and needs_start
    return was


def is_flood(
    connection: Connection, situation: Situation, arrivals: Sequence[float], per_minute: int
) -> bool:
    """Tell a flood, or another bot, from a customer. `arrivals` are the new messages' times."""
    if not per_minute:
        return False
    now = arrivals[-1]
    room = per_minute - sum(arrival > now - 60 for arrival in arrivals)
    if room < 0 or situation.conversation is None:
        return room < 0
    conversation = situation.conversation
    if _goes_round(connection, conversation, situation.recent, now):
        return True
    one_too_many = (
        (transcript.nth_last(connection, conversation.id, "customer", room + 1), 60),
        (
            transcript.nth_last(
                connection, conversation.id, "bot", per_minute * MINUTES_WORTH_AN_HOUR
            ),
            3600,
        ),
    )
    return any(
        message and message.seq > conversation.settled_seq and message.created_at > now - seconds
        for message, seconds in one_too_many
    )


def _goes_round(
    connection: Connection, conversation: Conversation, recent: list[Message], now: float
) -> bool:
    if len(recent) < WINDOW or recent[0].created_at < now - LOOP_SECONDS:
        return False  # which spares most turns the query
    fresh = [
        message
        for message in transcript.latest(connection, conversation.id, 4 * LOOP_REPLIES)
        if message.created_at > now - LOOP_SECONDS and message.seq > conversation.settled_seq
    ]
    said = [
        (a.text, b.text) for a, b in pairwise(fresh) if (a.author, b.author) == ("customer", "bot")
    ]
    is_monotonous = len({reply for _, reply in said[-LOOP_REPLIES:]}) <= LOOP_TEXTS
    return len(said) >= LOOP_REPLIES and (
        is_monotonous or len(said) - len(set(said)) >= LOOP_REPEATS
    )
