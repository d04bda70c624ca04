"""The lists of tickets, and the search."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from sqlalchemy import Connection

from teranga.console.media import media_routes
from teranga.console.pages import Pages
from teranga.domain.limits import storable
from teranga.domain.messages import Conversation, Message
from teranga.domain.tickets import Ticket
from teranga.store import inbox, tickets, transcript

PAGE = 30
RowId = Annotated[int | None, Query(gt=0, lt=2**63)]


@dataclass(frozen=True)
class Row:
    conversation_id: int
    who: Conversation | Ticket
    ticket: Ticket | None
    last: Message | None


def inbox_routes(pages: Pages) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    def listing(
        request: Request,
        agent: Annotated[str, Depends(pages.agent)],
        view: inbox.View = "waiting",
        q: str = "",
        at: float = 0,
        after: RowId = None,
    ) -> Response:
        typed = storable(q.strip()[:100])
        with pages.database.read() as connection:
            if typed:
                people = inbox.search(connection, typed, pages.profile().country, after, PAGE + 1)
                rows = [_found(connection, conversation) for conversation in people]
            else:
                found = inbox.page(
                    connection, view, agent, (at, after) if after else None, PAGE + 1
                )
                rows = [_listed(connection, ticket) for ticket in found]
        first = "/?" + urlencode({"q": typed} if typed else {"view": view})
        return pages.render(
            request,
            "inbox.html",
            rows=rows[:PAGE],
            view=None if typed else view,
            q=typed,
            first=first if after else None,
            following=f"{first}&{_after(rows[PAGE - 1].who)}" if len(rows) > PAGE else None,
        )

    router.include_router(media_routes(pages))
    return router


def _listed(connection: Connection, ticket: Ticket) -> Row:
    last = transcript.nth_last(connection, ticket.conversation_id, "customer")
    return Row(ticket.conversation_id, ticket, ticket, last)


def _found(connection: Connection, conversation: Conversation) -> Row:
    ticket = next(iter(tickets.of(connection, conversation.id, 1)), None)
    last = transcript.nth_last(connection, conversation.id, "customer")
    return Row(conversation.id, conversation, ticket, last)


def _after(last: Conversation | Ticket) -> str:
    key = {"at": last.closed_at or last.rank} if isinstance(last, Ticket) else {}
    return urlencode({**key, "after": last.id})
