"""Proposing and deciding. An approval's row is decided once, here; a worker then acts on it."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from redis import RedisError
from sqlalchemy import Connection

from teranga.domain.approvals import Action, Approval, ApprovalStatus, Verdict, checked_args
from teranga.domain.limits import BadInputError, checked_id
from teranga.domain.messages import Address
from teranga.domain.profile import Profile
from teranga.domain.refunds import AmountError, with_plain_amount
from teranga.review import alerts
from teranga.review.outcomes import tell_outcome
from teranga.review.refunding import record_refund
from teranga.review.refusals import ConflictError, DecidedError, NotFoundError, OwnersOnlyError
from teranga.store import approvals, changes, conversations, events
from teranga.store.database import Database
from teranga.store.mailbox import Mailboxes

_STATUS: dict[Verdict, ApprovalStatus] = {
    "accept": "accepted",
    "edit": "edited",
    "reject": "rejected",
}


def hold(
    connection: Connection,
    conversation_id: int,
    action: Action,
    args: dict[str, Any],
    profile: Profile,
    now: float,
    **values: Any,
) -> Approval:
    """Add an approval, inside the caller's transaction.

    It lapses halfway to the promised time, so that the ticket which follows can still keep it.
    """
    with suppress(AmountError):  # the shop's own record may hold any text: staff then mend it
        args = _checked(action, args, profile)
    approval = approvals.create(
        connection,
        **{"key": uuid.uuid4().hex, "details": {}, **values},
        conversation_id=conversation_id,
        action=action,
        args=checked_args(action, args),
        created_at=now,
        deadline=profile.deadline(now) - profile.reply_within_hours * 1800,
        due_at=now,
    )
    events.add(connection, "approval.proposed", approval, now)
    alerts.ask_for_decision(connection, approval, now)
    return approval


def cancel_held_replies(connection: Connection, conversation_id: int, now: float) -> None:
    """An agent now has the conversation, so what the bot meant to say is moot."""
    for approval in approvals.unfinished(connection, conversation_id):
        if (
            approval.status == "pending"
            and approval.action in {"reply", "escalate"}
            and not approval.proposed_by
        ):
            approvals.change(connection, approval, status="cancelled", due_at=now)


class Approvals:
    def __init__(
        self, database: Database, mailboxes: Mailboxes, profile: Callable[[], Profile]
    ) -> None:
        self._database = database
        self._mailboxes = mailboxes
        self._profile = profile

    def approval(self, approval_id: int) -> Approval:
        with self._database.read() as connection:
            return _existing(connection, approval_id)

    def listed(self, status: ApprovalStatus | None = None, limit: int = 100) -> list[Approval]:
        with self._database.read() as connection:
            return approvals.listed(connection, status, limit)

    def propose(
        self,
        address: Address,
        agent: str,
        action: Action,
        args: dict[str, Any],
        key: str | None = None,
    ) -> Approval:
        """The same `key` again proposes nothing more."""
        checked_id(agent, "agent")
        name = uuid.uuid4().hex if key is None else checked_id(key, "id")
        key = uuid.uuid5(uuid.NAMESPACE_OID, f"{address.key}:{name}").hex
        with self._database.write() as connection:
            now = self._database.now()
            conversation = conversations.find(connection, address)
            if conversation is None:
                raise NotFoundError("there is no such conversation")
            approval = approvals.by_key(connection, key) or hold(
                connection,
                conversation.id,
                action,
                _checked(action, args, self._profile()),
                self._profile(),
                now,
                key=key,
                proposed_by=agent,
            )
        return self._told(approval)

    def decide(
        self,
        approval_id: int,
        agent: str,
        verdict: Verdict,
        args: dict[str, Any] | None = None,
        *,
        is_owner: bool = True,
    ) -> Approval:
        """With `edit`, `args` replace those of the same name."""
        checked_id(agent, "agent")
        if (verdict == "edit") != bool(args):
            raise BadInputError("args go with the decision edit, and only with it")
        with self._database.write() as connection:
            approval = _existing(connection, approval_id)
            if approval.status != "pending":
                raise DecidedError(approval.status, approval.decided_by)
            is_her_own = (
                approval.action == "refund"
                and (approval.proposed_by or "").casefold() == agent.casefold()
            )
            if is_her_own and verdict != "reject" and not is_owner:
                raise OwnersOnlyError
            now, args = self._database.now(), approval.args | (args or {})
            if verdict != "reject":
                args = _checked(approval.action, args, self._profile())
                if verdict == "edit" and not is_owner and self._is_raised(approval, args):
                    raise OwnersOnlyError
            approval = approvals.change(
                connection,
                approval,
                status=_STATUS[verdict],
                args=args,
                decided_by=agent,
                decided_at=now,
                due_at=now,
            )
            events.add(connection, "approval.decided", approval, now)
        return self._told(approval)

    def _is_raised(self, approval: Approval, args: dict[str, Any]) -> bool:
        """To raise a refund is to propose one."""
        parse = self._profile().currency.parse
        before, after = (parse(str(one.get("amount", ""))) for one in (approval.args, args))
        return approval.action == "refund" and bool(before) and (not after or after > (before or 0))

    def mark_done(self, approval_id: int, agent: str) -> Approval:
        """Record that a person has carried it out, and tell the customer once."""
        checked_id(agent, "agent")
        with self._database.write() as connection:
            approval, now = _existing(connection, approval_id), self._database.now()
            if approval.is_to_do:
                details = approval.details | {"done_by": agent}
                approval = approvals.change(connection, approval, result="done", details=details)
                events.add(connection, "approval.concluded", approval, now)
                record_refund(connection, approval, now)
                key = f"{approval.action}_made"
                tell_outcome(connection, approval, key, agent, self._profile(), now)
            elif approval.result != "done":
                raise ConflictError("this approval has left nothing to do")
        return self._told(approval)

    def _told(self, approval: Approval) -> Approval:
        with suppress(RedisError):
            self._mailboxes.wake(approval.address)
        changes.announce(self._mailboxes.redis, approval.address, ticket=True)
        return approval


def _existing(connection: Connection, approval_id: int) -> Approval:
    if approval := approvals.get(connection, approval_id):
        return approval
    raise NotFoundError("there is no such approval")


def _checked(action: Action, args: dict[str, Any], profile: Profile) -> dict[str, Any]:
    args = checked_args(action, args)
    return with_plain_amount(args, profile.currency) if action == "refund" else args
