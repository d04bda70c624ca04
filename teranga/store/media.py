"""The files of messages. They are kept in SQL, so that every host has them."""

import logging
import threading
from collections.abc import Collection
from pathlib import Path

from sqlalchemy import Connection, func, insert, select, update

from teranga.domain.disk import check_room
from teranga.domain.media import MAX_BYTES_A_DAY, File, MediaError
from teranga.store.schema import media, messages

# A driver holds a few copies of the file that it writes, and PostgreSQL has many writers.
_WRITING = threading.Semaphore(2)

log = logging.getLogger(__name__)


def add(connection: Connection, message_seq: int, file: File) -> None:
    """Keep a message's file, or else note on the message why there was no room for it."""
    message = connection.execute(select(messages).filter_by(seq=message_seq)).one()
    try:
        check_room_for(connection, message.conversation_id, message.created_at, file)
    except MediaError as error:
        log.warning("a file was not kept", extra={"cause": str(error)})
        details = message.details | {"media_error": str(error)}
        connection.execute(update(messages).filter_by(seq=message_seq).values(details=details))
        return
    with _WRITING:
        values = {"message_seq": message_seq, "media_type": file.media_type}
        connection.execute(insert(media), values | {"data": file.data})


def check_room_for(connection: Connection, conversation_id: int, now: float, file: File) -> None:
    """Count what is stored, so that a turn that is tried again is not charged twice."""
    if connection.dialect.name == "sqlite":
        check_room(Path(connection.engine.url.database or "").parent)
    kept = connection.scalar(
        select(func.sum(func.length(media.c.data)))
        .join_from(media, messages)
        .where(messages.c.conversation_id == conversation_id)
        .where(messages.c.created_at > now - 24 * 3600)
    )
    if (kept or 0) + file.size > MAX_BYTES_A_DAY:
        raise MediaError("daily quota")


def get(connection: Connection, media_id: int) -> File | None:
    query = select(media.c.media_type, media.c.data).filter_by(id=media_id)
    row = connection.execute(query).first()
    return File(*row) if row else None


def first_of(connection: Connection, message_seq: int) -> File | None:
    found = of(connection, [message_seq]).get(message_seq)
    return get(connection, found[0][0]) if found else None


def of(connection: Connection, message_seqs: Collection[int]) -> dict[int, list[tuple[int, str]]]:
    """For each of these messages that has files, their ids and media types."""
    query = select(media.c.message_seq, media.c.id, media.c.media_type).order_by(media.c.id)
    found: dict[int, list[tuple[int, str]]] = {}
    for seq, media_id, media_type in connection.execute(
        query.where(media.c.message_seq.in_(message_seqs))
    ):
        found.setdefault(seq, []).append((media_id, media_type))
    return found
