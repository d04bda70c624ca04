"""Pauses each approval's graph, and resumes it once a person has decided."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from graphs.approval import ApprovalGraph, Performer
from teranga.adapters.base import Adapter, phone_of
from teranga.adapters.payments.provider import Provider
from teranga.adapters.shop_api import ShopApi
from teranga.domain.approvals import Approval, Result
from teranga.domain.delivery import RefusedError, SendError
from teranga.domain.profile import Profile
from teranga.review.outcomes import conclude
from teranga.review.refunding import payment_refunded_by
from teranga.sales import placing
from teranga.store import approvals, changes, threads
from teranga.store.database import Database
from teranga.store.lease import Lease
from teranga.store.mailbox import Mailboxes

# With waits that double from a second, about half a minute.
MAX_ATTEMPTS = 6

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Approvals:
    database: Database
    mailboxes: Mailboxes
    graph: ApprovalGraph
    shop_api: ShopApi
    adapters: Mapping[str, Adapter]
    profile: Callable[[], Profile]
    providers: Mapping[str, Provider]

    def advance(self, lease: Lease, unfinished: list[Approval]) -> bool:
        """Return whether any was due."""
        now = self.database.now()
        due = [approval for approval in unfinished if (approval.due_at or 0) <= now]
        for approval in due:
            if approval.status == "pending" and now < approval.deadline:
                self._pause(approval)
                self._commit(lease, approval, None, due_at=approval.deadline)
            elif approval.status in {"pending", "cancelled"}:
                self._commit(lease, approval, "dropped")
            else:
                self._carry_out(lease, approval)
        return bool(due)

    def _pause(self, approval: Approval) -> None:
        # LangGraph resumes the newest checkpoint, which another host's clock could make an old one.
        with self.database.write(approval.address) as connection:
            threads.keep_only(connection, _thread_id(approval), threads.NO_CHECKPOINT)
        proposed = {"action": approval.action, "args": approval.args}
        self.graph.invoke(proposed, _thread(approval), durability="exit")

    def _carry_out(self, lease: Lease, approval: Approval) -> None:
        # Resuming a thread that is not paused would silently drop the decision.
        if not self.graph.get_state(_thread(approval)).interrupts:
            self._pause(approval)
        decision = {"accepted": approval.status != "rejected", "args": approval.args}
        performer = Performer(partial(self._perform, lease, approval))
        try:
            result = self.graph.invoke(
                Command(resume=decision), _thread(approval), context=performer, durability="exit"
            )["result"]
        except SendError as error:
            log.warning("an approved action failed", extra={"error": str(error)})
            attempts = approval.attempts + 1
            if attempts < MAX_ATTEMPTS and not isinstance(error, RefusedError):
                retry_at = self.database.now() + 2**approval.attempts
                return self._commit(lease, approval, None, attempts=attempts, due_at=retry_at)
            result = "failed"
        return self._commit(lease, approval, result)

    def _perform(self, lease: Lease, approval: Approval, args: dict[str, Any]) -> Result:
        if approval.action in {"reply", "escalate"} or "sale" in approval.details:
            return "done"  # by the commit itself
        with self.database.read() as connection:
            payment = payment_refunded_by(connection, approval)
        provider = payment and self.providers.get(payment.provider or "")
        if payment and provider and provider.can_refund:
            lease.check()
            provider.refund(payment.provider_id or "")
            return "done"
        profile = self.profile()
        if (url := getattr(profile.endpoints, approval.action)) is None:
            return "task"
        lease.check()
        request = {
            "action": approval.action,
            "args": args,
            "channel": approval.channel,
            "customer": approval.customer,
            "phone": phone_of(approval.address, self.adapters, profile.country),
            "approved_by": approval.decided_by,
        }
        self.shop_api.act(url, request, idempotency_key=approval.key)
        return "done"

    def _commit(
        self, lease: Lease, approval: Approval, result: Result | None, **values: Any
    ) -> None:
        with self.database.write(lease.address) as connection:
            lease.check()
            if approvals.get(connection, approval.id) != approval:
                return  # decided meanwhile, which made it due again
            if result is None:
                approvals.change(connection, approval, **values)
            else:
                now = self.database.now()
                if result == "done" and "sale" in approval.details:
                    result = placing.carry_out(connection, approval, now)
                conclude(connection, approval, result, self.profile(), now)
                threads.keep_only(connection, _thread_id(approval), threads.NO_CHECKPOINT)
        changes.announce(self.mailboxes.redis, lease.address, ticket=True)


def _thread_id(approval: Approval) -> str:
    return threads.approval_thread(approval.id)


def _thread(approval: Approval) -> RunnableConfig:
    return {"configurable": {"thread_id": _thread_id(approval)}}
