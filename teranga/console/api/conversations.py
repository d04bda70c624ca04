"""`/v1/conversations`, and their messages' files."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from teranga.console.api.tickets import AgentReply
from teranga.domain.limits import BadInputError
from teranga.domain.messages import Address
from teranga.domain.views import ConversationView, MessageView
from teranga.review.conversation import view_conversation
from teranga.review.outreach import Outreach
from teranga.review.refusals import NotFoundError
from teranga.store import media

_SAVED = {"Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff"}


def conversation_routes(outreach: Outreach) -> APIRouter:
    router, database = APIRouter(tags=["conversations"]), outreach.database

    @router.get("/conversations/{channel}/{customer:path}")
    def get_conversation(
        channel: str,
        customer: str,
        limit: Annotated[int, Query(ge=1, le=100_000)] = 200,
        after: str = "",
    ) -> ConversationView:
        """The newest `limit` messages, or the first `after` a message's id, and the ticket."""
        address = _address(channel, customer)
        return view_conversation(database, outreach.mailboxes, address, limit, after)

    @router.post("/conversations/{channel}/{customer:path}/messages", status_code=202)
    def write_first(channel: str, customer: str, sent: AgentReply) -> MessageView:
        """Write with no ticket, once for each `id`. 409 if she cannot be written to."""
        address = _address(channel, customer)
        return MessageView.of(outreach.write(address, sent.agent, sent.text, sent.id), address)

    @router.get("/files/{file_id}", response_class=Response)
    def get_file(file_id: Annotated[int, Path(ge=0, lt=2**63)]) -> Response:
        """A message's file, with the type that its sender declared."""
        with database.read() as connection:
            if file := media.get(connection, file_id):
                return Response(file.data, 200, _SAVED, file.bare_type)
        raise NotFoundError("there is no such file")

    return router


def _address(channel: str, customer: str) -> Address:
    try:
        return Address.checked(channel, customer)
    except BadInputError as error:
        raise NotFoundError(str(error)) from None
