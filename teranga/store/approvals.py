"""Approvals as rows. What may be done to one is in `teranga.review.approvals`."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, insert, or_, select, update

from teranga.domain.approvals import TO_DO, Approval, ApprovalStatus
from teranga.store.schema import approvals, conversations, is_key

_APPROVALS = select(
    approvals, conversations.c.channel, conversations.c.customer, conversations.c.name
).join(conversations)
# Staff have something left to do: decide it, or carry it out.
WAITING = or_(approvals.c.status == "pending", approvals.c.result.in_(TO_DO))
_UNFINISHED = _APPROVALS.where(
    approvals.c.conversation_id == bindparam("conversation"), approvals.c.due_at.is_not(None)
).order_by(approvals.c.id)


def _where(
    connection: Connection, *conditions: ColumnElement[bool], limit: int = 100, latest: bool = False
) -> list[Approval]:
    order = approvals.c.id.desc() if latest else approvals.c.id
    rows = connection.execute(_APPROVALS.where(*conditions).order_by(order).limit(limit))
    return [Approval(**row._asdict()) for row in rows]


def get(connection: Connection, approval_id: int) -> Approval | None:
    if not is_key(approval_id):
        return None
    return next(iter(_where(connection, approvals.c.id == approval_id)), None)


def by_key(connection: Connection, key: str) -> Approval | None:
    return next(iter(_where(connection, approvals.c.key == key)), None)


def listed(connection: Connection, status: ApprovalStatus | None, limit: int) -> list[Approval]:
    """Pending ones oldest first, and any others latest first."""
    conditions = [approvals.c.status == status] if status else []
    return _where(connection, *conditions, limit=limit, latest=status != "pending")


def waiting(connection: Connection, decided_since: float, limit: int) -> list[Approval]:
    """Those that wait for staff, and those just decided, oldest first."""
    return _where(connection, or_(WAITING, approvals.c.decided_at > decided_since), limit=limit)


def refunds(connection: Connection, limit: int = 1000) -> list[Approval]:
    """The latest that were accepted, or may yet be."""
    alive = approvals.c.status.in_(("pending", "accepted", "edited"))
    return _where(connection, approvals.c.action == "refund", alive, limit=limit, latest=True)


def of(connection: Connection, conversation_id: int, limit: int = 20) -> list[Approval]:
    """A conversation's approvals, latest first."""
    return _where(
        connection, approvals.c.conversation_id == conversation_id, limit=limit, latest=True
    )


def unfinished(connection: Connection, conversation_id: int) -> list[Approval]:
    """Those that wait for a decision, or for a worker to carry one out."""
    rows = connection.execute(_UNFINISHED, {"conversation": conversation_id})
    return [Approval(**row._asdict()) for row in rows]


def create(connection: Connection, **values: Any) -> Approval:
    connection.execute(insert(approvals), {"status": "pending", **values})
    return _where(connection, approvals.c.key == values["key"])[0]


def change(connection: Connection, approval: Approval, **values: Any) -> Approval:
    connection.execute(update(approvals).filter_by(id=approval.id).values(values))
    return _where(connection, approvals.c.id == approval.id)[0]
