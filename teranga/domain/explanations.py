"""How a turn came to its reply."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

KEPT_SECONDS = 7 * 24 * 3600
KEPT_A_CONVERSATION = 30


class SeenPassage(BaseModel):
    source: str
    text: str
    # None where the passages are not weighed, as for a hosted model.
    score: float | None


class ToolUse(BaseModel):
    name: str
    args: dict[str, Any]
    result: str


class RejectedDraft(BaseModel):
    text: str
    # What it stated that no passage or tool did.
    faults: list[str]


class Steps(BaseModel):
    """Nodes add to it as they run. Its texts are cut short."""

    route: str | None = None
    outcome: str | None = None
    # The question as it was searched for, with the subject that a follow-up leaves unsaid.
    query: str | None = None
    passages: list[SeenPassage] = []
    tools: list[ToolUse] = []
    rejected: list[RejectedDraft] = []
    logs: list[str] = []


@dataclass(frozen=True)
class Explanation:
    conversation_id: int
    # The customer's messages that the turn took.
    first_seq: int
    last_seq: int
    reply_seq: int | None
    steps: Steps
    # The traceback, if the turn crashed.
    error: str | None
    created_at: float
