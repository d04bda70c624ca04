"""Draws one conversation, with all that is known of its customer."""

from typing import Any

from fastapi import Request, Response
from sqlalchemy import Connection

from teranga.adapters.base import carries_files
from teranga.console.media import Attachment
from teranga.console.pages import Pages
from teranga.console.records import Records
from teranga.console.refusals import Refusal
from teranga.domain.approvals import Approval
from teranga.domain.delivery import AWAITING_CUSTOMER
from teranga.domain.lessons import Lesson
from teranga.domain.messages import Conversation, Message
from teranga.domain.text import tokens
from teranga.domain.tickets import Note, Ticket
from teranga.review import reach
from teranga.review.queue import resend_id
from teranga.review.refusals import NotFoundError
from teranga.store import (
    accounts,
    approvals,
    baskets,
    explanations,
    inbox,
    lessons,
    media,
    notes,
    orders,
    tickets,
)

PAGE = 60


class ConversationPage:
    def __init__(self, pages: Pages, records: Records) -> None:
        self._pages = pages
        self._records = records

    def find(self, conversation_id: int) -> tuple[Conversation, list[Ticket]]:
        """With its tickets, latest first."""
        with self._pages.database.read() as connection:
            if conversation := inbox.conversation(connection, conversation_id):
                return conversation, tickets.of(connection, conversation_id)
        raise NotFoundError("there is no such conversation")

    def check_reachable(self, conversation: Conversation) -> None:
        reach.check_reachable(
            conversation, self._pages.adapters, self._pages.database.now(), typed=True
        )

    def render(
        self,
        request: Request,
        conversation_id: int,
        before: int | None = None,
        refusal: Refusal | None = None,
        **values: Any,
    ) -> Response:
        conversation, history = self.find(conversation_id)
        with self._pages.database.read() as connection:
            messages = inbox.messages_before(connection, conversation_id, before, PAGE + 1)
            files = media.of(connection, [message.seq for message in messages])
            written: list[Note | Approval] = [*notes.of(connection, conversation_id)]
            proposals = approvals.of(connection, conversation_id)
            refunds = approvals.refunds(connection) if proposals else []
            corrections = _corrections(connection, conversation_id)
            crash = explanations.last_crash(connection, conversation_id, conversation.settled_seq)
            staff = accounts.listed(connection)
            basket = baskets.of(connection, conversation_id)
            placed = orders.of(connection, conversation_id)
        more, messages = len(messages) > PAGE, messages[-PAGE:]
        written += [one for one in proposals if one.decided_at and one.action != "reply"]
        if more:
            written = [note for note in written if _time(note) >= messages[0].created_at]
        if before and messages:
            written = [note for note in written if _time(note) <= messages[-1].created_at]
        adapter = self._pages.adapters.get(conversation.channel)
        path = f"/conversations/{conversation_id}"
        return self._pages.render(
            request,
            "conversation.html",
            path=path,
            here=f"{path}?before={before}" if before else path,
            events_url=f"/events?conversation={conversation_id}",
            conversation=conversation,
            ticket=next((ticket for ticket in history if ticket.status != "closed"), None),
            earlier_tickets=[ticket for ticket in history if ticket.status == "closed"],
            lines=_merged(messages, written),
            files={seq: [Attachment(*file) for file in held] for seq, held in files.items()},
            window_closes=reach.window_closes(conversation, self._pages.adapters, typed=True),
            carries_files=carries_files(conversation.channel, self._pages.adapters),
            has_template=adapter and adapter.has_template,
            awaiting_customer=AWAITING_CUSTOMER,
            seen=messages[-1].id if messages else "",
            earlier=messages[0].seq if more else None,
            before=before,
            resent=_resent(messages, history),
            approvals=proposals,
            refunds=refunds,
            crash=crash,
            corrections=corrections,
            staff=[account.name for account in staff],
            basket=basket,
            orders=placed,
            records=self._records.of(conversation.address),
            canned=self._pages.profile().canned,
            refusal=refusal,
            **values,
        )


def _corrections(
    connection: Connection, conversation_id: int
) -> dict[int | None, tuple[Lesson, str | None]]:
    """By a reply's `seq`: its latest correction, and the answer since taught for its question."""
    hers = lessons.listed(connection, "accepted", conversation_id=conversation_id)
    corrections = [lesson for lesson in reversed(hers) if lesson.reply_seq]
    entries = lessons.listed(connection, "accepted", kind="faq") if corrections else []
    taught = {tuple(tokens(entry.question)): entry.answer for entry in entries}
    return {x.reply_seq: (x, taught.get(tuple(tokens(x.question)))) for x in corrections}


def _time(line: Note | Approval) -> float:
    return line.created_at if isinstance(line, Note) else line.decided_at or 0


def _merged(messages: list[Message], written: list[Note | Approval]) -> list[object]:
    """Notes and decisions go in by their time, and messages keep the transcript's order."""
    lines: list[object] = []
    waiting = sorted(written, key=_time)
    for message in messages:
        while waiting and _time(waiting[0]) < message.created_at:
            lines.append(waiting.pop(0))
        lines.append(message)
    return [*lines, *waiting]


def _resent(messages: list[Message], history: list[Ticket]) -> set[int]:
    """The failed replies whose second try exists."""
    ids = {message.id for message in messages}
    return {
        message.seq
        for message in messages
        if message.status in {"failed", "unknown"}
        for ticket in history
        if resend_id(ticket.id, message) in ids
    }
