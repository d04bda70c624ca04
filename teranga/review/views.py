"""Tickets and conversations as the API and the command line show them."""

from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel

from teranga.domain.approvals import Action, Approval, ApprovalStatus, Result
from teranga.domain.delivery import Status
from teranga.domain.messages import Address, Author, Kind, Message, Outcome, Route
from teranga.domain.tickets import Flag, Reason, Ticket, TicketStatus
from teranga.review.refusals import NotFoundError
from teranga.store import conversations, tickets, transcript
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes


class TicketView(BaseModel):
    id: int
    channel: str
    customer: str
    name: str | None
    status: TicketStatus
    reason: Reason
    flag: Flag | None
    agent: str | None
    created_at: datetime
    deadline: datetime

    @classmethod
    def of(cls, ticket: Ticket) -> Self:
        return cls.model_validate(vars(ticket) | _times(ticket))


class ApprovalView(BaseModel):
    id: int
    channel: str
    customer: str
    action: Action
    args: dict[str, Any]
    status: ApprovalStatus
    proposed_by: str | None
    decided_by: str | None
    result: Result | None
    created_at: datetime
    deadline: datetime

    @classmethod
    def of(cls, approval: Approval) -> Self:
        return cls.model_validate(vars(approval) | _times(approval))


class MessageView(BaseModel):
    id: str
    author: Author
    kind: Kind
    text: str | None
    created_at: datetime
    agent: str | None = None
    status: Status | None = None
    error: str | None = None
    route: Route | None = None
    outcome: Outcome | None = None
    sources: list[str] = []
    options: list[str] = []
    # The text was heard in a voice note, and may be wrong.
    transcribed: bool = False

    @classmethod
    def of(cls, message: Message) -> Self:
        shown = {
            "created_at": _moment(message.created_at),
            "sources": message.details.get("sources", []),
            "transcribed": "transcript" in message.details,
            "options": [option["title"] for option in message.details.get("options", [])],
        }
        return cls.model_validate(vars(message) | shown)


class ConversationView(BaseModel):
    channel: str
    customer: str
    owner: Literal["bot", "human"]
    pending: int
    ticket: TicketView | None
    messages: list[MessageView]


def view_conversation(
    database: Database, mailboxes: Mailboxes, address: Address, limit: int = 200
) -> ConversationView:
    # The mailbox is read first, so that 0 pending means that the transcript holds everything.
    pending = mailboxes.pending(address)
    with database.read() as connection:
        conversation = conversations.find(connection, address)
        if conversation is None and not pending:
            raise NotFoundError("there is no such conversation")
        ticket = tickets.unfinished(connection, conversation.id) if conversation else None
        messages = transcript.latest(connection, conversation.id, limit) if conversation else []
    return ConversationView(
        channel=address.channel,
        customer=address.customer,
        owner="human" if ticket and ticket.status == "claimed" else "bot",
        pending=pending,
        ticket=TicketView.of(ticket) if ticket else None,
        messages=[MessageView.of(message) for message in messages],
    )


def _times(row: Ticket | Approval) -> dict[str, datetime]:
    return {"created_at": _moment(row.created_at), "deadline": _moment(row.deadline)}


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)
