"""What a turn reads before it begins: one consistent view of a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from graphs.state import WINDOW
from teranga.domain.approvals import Approval
from teranga.domain.messages import Address, Conversation, Inbound, Message
from teranga.domain.tickets import Ticket
from teranga.store import approvals, conversations, erased_ids, switches, tickets, transcript

# In the details of a message that came back from a backup. The bot is not shown it, or it would
# answer it along with the next.
RESTORED = "restored"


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

    @property
    def settled_seq(self) -> int:
        return self.conversation.settled_seq if self.conversation else 0


def read_situation(connection: Connection, address: Address, waiting: Sequence[str]) -> Situation:
    conversation = conversations.find(connection, address)
    paused = switches.PAUSED in switches.current(connection)
    erased = erased_ids.among(connection, address, waiting)
    if conversation is None:
        return Situation(address, recorded=erased, paused=paused)
    recent = transcript.latest(connection, conversation.id, WINDOW)
    return Situation(
        address,
        conversation,
        tickets.unfinished(connection, conversation.id),
        [message for message in recent if RESTORED not in message.details],
        transcript.recorded_ids(connection, conversation.id, waiting) | erased,
        approvals.unfinished(connection, conversation.id),
        paused,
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
