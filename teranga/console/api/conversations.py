"""`/v1/conversations`."""

from typing import Annotated

from fastapi import APIRouter, Query

from teranga.domain.limits import BadInputError
from teranga.domain.messages import Address
from teranga.domain.views import ConversationView
from teranga.review.conversation import view_conversation
from teranga.review.refusals import NotFoundError
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes


def conversation_routes(database: Database, mailboxes: Mailboxes) -> APIRouter:
    router = APIRouter(prefix="/conversations", tags=["conversations"])

    @router.get("/{channel}/{customer:path}")
    def get_conversation(
        channel: str, customer: str, limit: Annotated[int, Query(ge=1, le=100_000)] = 200
    ) -> ConversationView:
        """The newest `limit` messages, oldest first, and the unfinished ticket."""
        try:
            address = Address.checked(channel, customer)
        except BadInputError as error:
            raise NotFoundError(str(error)) from None
        return view_conversation(database, mailboxes, address, limit)

    return router
