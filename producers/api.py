"""`POST /v1/messages`: the channel for a shop's own programs."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict

from producers.producer import Producer


class NewMessage(BaseModel):
    model_config = ConfigDict(extra="forbid")

    customer: str
    text: str
    id: str | None = None
    metadata: dict[str, Any] | None = None


class Accepted(BaseModel):
    id: str


def message_routes(producer: Producer) -> APIRouter:
    router = APIRouter(tags=["messages"])

    @router.post("/messages", status_code=202)
    def post_message(message: NewMessage) -> Accepted:
        """Queue a customer's message on the `api` channel. The same `id` again is a duplicate."""
        return Accepted(id=producer.enqueue("api", **vars(message)))

    return router
