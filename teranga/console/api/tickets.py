"""`/v1/tickets`."""

import time
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict

from teranga.console.live import Live
from teranga.domain.limits import checked_id
from teranga.domain.profile import Triage
from teranga.domain.tickets import Priority, TicketStatus
from teranga.domain.views import MessageView, NoteView, TicketView
from teranga.review.queue import ReviewQueue

MAX_WAIT_SECONDS = 300


class ByAgent(BaseModel):
    # Else a reply sent with `"private": true` would reach the customer.
    model_config = ConfigDict(extra="forbid")

    agent: str


class Asking(ByAgent):
    team: str | None = None
    priority: Priority | None = None


class Assigning(ByAgent):
    to: str


class Sorting(ByAgent, Triage):
    pass


class Closing(ByAgent):
    seen: str | None = None


class AgentReply(ByAgent):
    text: str
    id: str | None = None


class NoteList(BaseModel):
    notes: list[NoteView]


class TicketList(BaseModel):
    tickets: list[TicketView]


def ticket_routes(queue: ReviewQueue, live: Live) -> APIRouter:
    router = APIRouter(prefix="/tickets", tags=["tickets"])

    @router.get("")
    def list_tickets(
        status: TicketStatus | Literal[""] = "",
        limit: Annotated[int, Query(ge=1, le=100_000)] = 100,
        agent: str = "",
        after: int | None = None,
        team: str | None = None,
        priority: Priority | None = None,
    ) -> TicketList:
        """Unfinished tickets, most urgent first, then closed ones. `after` needs a `status`."""
        found = queue.tickets(
            status or None, limit, agent=agent, after=after, team=team, priority=priority
        )
        return TicketList(tickets=list(map(TicketView.of, found)))

    @router.post(
        "/next", response_model=TicketView, responses={204: {"description": "None is waiting"}}
    )
    async def claim_next(
        by: Asking, request: Request, wait: Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS)] = 0
    ) -> TicketView | Response:
        """Claim the most urgent open ticket, waiting up to `wait` seconds for one."""
        agent, deadline = checked_id(by.agent, "agent"), time.monotonic() + wait
        with live.watch(lambda change: change.ticket) as watch:
            # A ticket claimed for a caller who has hung up would be seen by nobody.
            while not await request.is_disconnected():
                if ticket := await run_in_threadpool(queue.claim_next, agent, by.team, by.priority):
                    return TicketView.of(ticket)
                if (left := deadline - time.monotonic()) <= 0:
                    break
                await watch.next(min(left, 2))
        return Response(status_code=204)

    router.include_router(_one_ticket(queue))
    return router


def _one_ticket(queue: ReviewQueue) -> APIRouter:
    router = APIRouter()

    @router.get("/{ticket_id}")
    def get_ticket(ticket_id: int) -> TicketView:
        """One ticket."""
        return TicketView.of(queue.ticket(ticket_id))

    @router.get("/{ticket_id}/notes")
    def list_notes(ticket_id: int) -> NoteList:
        """The latest private notes of its conversation, oldest first."""
        return NoteList(notes=list(map(NoteView.of, queue.notes(ticket_id))))

    @router.post("/{ticket_id}/notes", status_code=201)
    def add_note(ticket_id: int, sent: AgentReply) -> NoteList:
        """Leave a note that no customer sees. The same `id` again adds nothing."""
        queue.note(ticket_id, sent.agent, sent.text, sent.id)
        return list_notes(ticket_id)

    @router.post("/{ticket_id}/retry", status_code=202)
    def retry(ticket_id: int, by: ByAgent) -> TicketView:
        """Run again the turn that crashed. 409 if none did, or another agent has the ticket."""
        return TicketView.of(queue.retry(ticket_id, by.agent))

    @router.post("/{ticket_id}/claim")
    def claim(ticket_id: int, by: ByAgent) -> TicketView:
        """Take the conversation, which silences the bot."""
        return TicketView.of(queue.claim(ticket_id, by.agent))

    @router.post("/{ticket_id}/assign")
    def assign(ticket_id: int, by: Assigning) -> TicketView:
        """Give the ticket to an agent, whoever has it, and even past her cap."""
        return TicketView.of(queue.hand_to(ticket_id, by.agent, by.to, anyones=True))

    @router.post("/{ticket_id}/sort")
    def sort(ticket_id: int, by: Sorting) -> TicketView:
        """Set its `team` or its `priority`."""
        given = by.model_dump(exclude_unset=True, exclude={"agent"})
        if by.team:
            checked_id(by.team, "team")
        return TicketView.of(queue.sort(ticket_id, Triage(**given)))

    @router.post("/{ticket_id}/release")
    def release(ticket_id: int, by: ByAgent) -> TicketView:
        """Put the ticket back in the queue."""
        return TicketView.of(queue.release(ticket_id, by.agent))

    @router.post("/{ticket_id}/close")
    def close(ticket_id: int, closing: Closing) -> TicketView:
        """Give the conversation back to the bot. 409 if the customer wrote after `seen`."""
        return TicketView.of(queue.close(ticket_id, closing.agent, closing.seen))

    @router.post("/{ticket_id}/reply", status_code=202)
    def reply(ticket_id: int, sent: AgentReply) -> MessageView:
        """Write to the customer, claiming an open ticket. The same `id` again sends nothing."""
        said = queue.reply(ticket_id, sent.agent, sent.text, sent.id)
        return MessageView.of(said, queue.ticket(ticket_id).address)

    return router
