"""An approval: something that must not happen until a person says so."""

from dataclasses import dataclass
from typing import Any, Literal

from teranga.domain.limits import BadInputError, checked_id, checked_text
from teranga.domain.messages import Address

Action = Literal["refund", "change_order", "escalate", "reply"]
Verdict = Literal["accept", "edit", "reject"]
ApprovalStatus = Literal["pending", "accepted", "edited", "rejected", "expired", "cancelled"]
# done: it happened. task: a person must do it. failed: the shop's endpoint did not confirm it.
Result = Literal["done", "task", "failed", "dropped"]

TO_DO: tuple[Result, ...] = ("task", "failed")
MAX_ARGS = 20


@dataclass(frozen=True)
class Approval:
    id: int
    conversation_id: int
    channel: str
    customer: str
    name: str | None
    # Also the idempotency key that the shop's endpoint is given.
    key: str
    action: Action
    # For `reply` and `escalate`, `text` is what the customer would be sent.
    args: dict[str, Any]
    # What a held reply will be recorded with: its route, sources and so on.
    details: dict[str, Any]
    status: ApprovalStatus
    # None for the bot.
    proposed_by: str | None
    decided_by: str | None
    result: Result | None
    attempts: int
    created_at: float
    deadline: float
    decided_at: float | None
    due_at: float | None

    @property
    def address(self) -> Address:
        return Address(self.channel, self.customer)

    @property
    def is_to_do(self) -> bool:
        """Whether it is accepted, and waits for a person to carry it out."""
        return self.result in TO_DO


def checked_args(action: Action, args: dict[str, Any]) -> dict[str, Any]:
    if len(args) > MAX_ARGS:
        raise BadInputError(f"args may hold at most {MAX_ARGS} values")
    if action == "reply":
        checked_text(args.get("text"), "args.text")
    checked = {}
    for name, value in args.items():
        if (
            isinstance(value, list | dict)
            or value != value
            or value in {float("inf"), float("-inf")}
        ):
            raise BadInputError("each value of args must be a text, a number or a boolean")
        text = isinstance(value, str) and value.strip()
        checked[checked_id(name, "each name in args")] = (
            checked_text(value, "args") if text else value
        )
    return checked
