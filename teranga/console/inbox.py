"""The lists of tickets, and the search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from sqlalchemy import Connection

from teranga.console.media import media_routes
from teranga.console.pages import Pages, local_path
from teranga.domain.limits import MAX_TEXT_LENGTH, storable
from teranga.domain.messages import Conversation, Message
from teranga.domain.tickets import Ticket
from teranga.store import inbox, search, tickets, transcript

PAGE = 30
RowId = Annotated[int | None, Query(gt=0, lt=2**63)]


@dataclass(frozen=True)
class Row:
    conversation_id: int
    who: Conversation | Ticket
    ticket: Ticket | None
    last: Message | None
    # The words around what a search found, each with whether it is one that was asked for.
    match: Sequence[tuple[str, bool]] = ()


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
                country = pages.profile().country
                people = search.conversations_with(connection, typed, country, after, PAGE + 1)
                texts = search.matches(connection, typed, [one.id for one in people])
                rows = [_found(connection, one, typed, texts.get(one.id, "")) for one in people]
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

    @router.get("/counts", dependencies=[Depends(pages.agent)])
    def counts(request: Request, of: str = "/") -> Response:
        """The navigation alone, for a page that is too costly to fetch again."""
        return pages.render(request, "base.html", here=local_path(of))

    router.include_router(media_routes(pages))
    return router


def _listed(connection: Connection, ticket: Ticket) -> Row:
    last = transcript.nth_last(connection, ticket.conversation_id, "customer")
    return Row(ticket.conversation_id, ticket, ticket, last)


def _found(connection: Connection, conversation: Conversation, typed: str, text: str) -> Row:
    ticket = next(iter(tickets.of(connection, conversation.id, 1)), None)
    last = transcript.nth_last(connection, conversation.id, "customer")
    asked = tuple(search.words_of(typed))
    words = [
        (word, any(part.startswith(asked) for part in search.words_of(word)))
        for word in text[:MAX_TEXT_LENGTH].split()
    ]
    first = next((place for place, (_, is_asked) in enumerate(words) if is_asked), 0)
    return Row(conversation.id, conversation, ticket, last, words[max(first - 2, 0) :][:20])


def _after(last: Conversation | Ticket) -> str:
    key = {"at": last.closed_at or last.rank} if isinstance(last, Ticket) else {}
    return urlencode({**key, "after": last.id})
