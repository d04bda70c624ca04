"""Matches providers' statuses with replies, in whichever order the two become known."""

from sqlalchemy import Connection, bindparam, insert, select, update

from teranga.domain.delivery import AWAITING_CUSTOMER, MOVES, Receipt
from teranga.domain.messages import Address, Message
from teranga.store import conversations as conversation_rows
from teranga.store import outbox, transcript
from teranga.store.schema import conversations, messages, sends

_FIND = select(sends).filter_by(channel=bindparam("channel"), provider_id=bindparam("provider_id"))
_ADD = insert(sends)
_ADDRESS = (
    _FIND.with_only_columns(conversations.c.channel, conversations.c.customer)
    .join(messages, messages.c.seq == sends.c.message_seq)
    .join(conversations)
)


def address_of(connection: Connection, receipt: Receipt) -> Address | None:
    """The conversation of a status, if the response to its send is recorded."""
    row = connection.execute(_ADDRESS, _key(receipt)).first()
    return Address(*row) if row else None


def is_news(connection: Connection, receipt: Receipt) -> bool:
    """False for a status that is repeated, or comes after a later one."""
    known = connection.execute(_FIND, _key(receipt)).first()
    return known is None or receipt.status in MOVES[known.status]


def note(
    connection: Connection,
    receipt: Receipt,
    now: float,
    seq: int | None = None,
    invited_at: float | None = None,
) -> Message | None:
    """Keep a status, and return the reply if that moved it.

    The response to a send is noted like any status, with the reply's `seq`. An invitation's
    status moves the reply only by failing while the reply still waits behind it.
    """
    known = connection.execute(_FIND, _key(receipt)).first()
    status, error = receipt.status, receipt.error
    if known and status not in MOVES[known.status]:
        if known.message_seq:  # it was acted on, and the reply may have been sent again since
            return None
        status, error = known.status, known.error
    seq = seq or (known and known.message_seq) or _referenced(connection, receipt)
    invited_at = invited_at or (known.invited_at if known else None)
    values = {"message_seq": seq, "status": status, "error": error, "invited_at": invited_at}
    if known:
        connection.execute(update(sends).filter_by(**_key(receipt)).values(values))
    else:
        connection.execute(_ADD, {**_key(receipt), **values, "created_at": now})
    if seq and invited_at:
        reply = transcript.find(connection, seq)
        if not (status == "failed" and reply and reply.error == AWAITING_CUSTOMER):
            return None
        conversation_rows.bump(connection, reply.conversation_id, invited_at=None)
        outbox.postpone(connection, reply.conversation_id, now)
    return outbox.move(connection, seq, status, now, error=error) if seq else None


def _key(receipt: Receipt) -> dict[str, str]:
    return {"channel": receipt.channel, "provider_id": receipt.provider_id}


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
