"""`/v1/approvals`."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from teranga.console.api.tickets import ByAgent
from teranga.domain.approvals import Action, ApprovalStatus, Verdict
from teranga.domain.messages import Address
from teranga.domain.views import ApprovalView
from teranga.review.approvals import Approvals


class Proposal(ByAgent):
    channel: str
    customer: str
    action: Action
    args: dict[str, Any] = Field(default_factory=dict)
    id: str | None = None


class Decision(ByAgent):
    decision: Verdict
    args: dict[str, Any] | None = None


class ApprovalList(BaseModel):
    approvals: list[ApprovalView]


def approval_routes(approvals: Approvals) -> APIRouter:
    router = APIRouter(prefix="/approvals", tags=["approvals"])

    @router.get("")
    def list_approvals(
        status: ApprovalStatus | Literal[""] = "",
        limit: Annotated[int, Query(ge=1, le=100_000)] = 100,
    ) -> ApprovalList:
        """Pending approvals come oldest first, and others latest first."""
        return ApprovalList(
            approvals=[*map(ApprovalView.of, approvals.listed(status or None, limit))]
        )

    @router.post("", status_code=201)
    def propose(proposal: Proposal) -> ApprovalView:
        """Propose an action for a person to decide. The same `id` again proposes nothing."""
        address = Address.checked(proposal.channel, proposal.customer)
        return ApprovalView.of(
            approvals.propose(address, proposal.agent, proposal.action, proposal.args, proposal.id)
        )

    @router.post("/{approval_id}")
    def decide(approval_id: int, sent: Decision) -> ApprovalView:
        """Accept, edit or reject. 409 once it is decided."""
        args = sent.args if sent.decision != "reject" else None
        verdict = "edit" if args else sent.decision
        return ApprovalView.of(approvals.decide(approval_id, sent.agent, verdict, args))

    @router.post("/{approval_id}/done")
    def mark_done(approval_id: int, sent: ByAgent) -> ApprovalView:
        """Mark one whose `result` is `task` or `failed` as carried out, and tell the customer."""
        return ApprovalView.of(approvals.mark_done(approval_id, sent.agent))

    return router
