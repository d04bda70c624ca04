"""Matches providers' statuses with replies, in whichever order the two become known."""

from sqlalchemy import Connection, bindparam, insert, select, update

from teranga.domain.delivery import MOVES, Receipt
from teranga.domain.messages import Message
from teranga.store import outbox
from teranga.store.schema import conversations, messages, sends

_FIND = select(sends).filter_by(channel=bindparam("channel"), provider_id=bindparam("provider_id"))
_ADD = insert(sends)


def note(
    connection: Connection, receipt: Receipt, now: float, seq: int | None = None
) -> Message | None:
    """Keep a status, and return the reply if that moved it.

    The response to a send is noted like any status, with the reply's `seq`.
    """
    key = {"channel": receipt.channel, "provider_id": receipt.provider_id}
    known = connection.execute(_FIND, key).first()
    status, error = receipt.status, receipt.error
    if known and status not in MOVES[known.status]:
        status, error = known.status, known.error
    seq = seq or (known and known.message_seq) or _referenced(connection, receipt)
    values = {"message_seq": seq, "status": status, "error": error}
    if known:
        connection.execute(update(sends).filter_by(**key).values(values))
    else:
        connection.execute(_ADD, {**key, **values, "created_at": now})
    return outbox.move(connection, seq, status, now, error=error) if seq else None


def _referenced(connection: Connection, receipt: Receipt) -> int | None:
    if receipt.reference is None:
        return None
    seq: int | None = connection.scalar(
        select(messages.c.seq)
        .join(conversations)
        .where(messages.c.id == receipt.reference, messages.c.status.is_not(None))
        .where(conversations.c.channel == receipt.channel)
    )
    return seq
