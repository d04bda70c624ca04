"""Customers' files. They are kept in SQL, so that every host has them."""

from collections.abc import Collection

from sqlalchemy import Connection, insert, select

from teranga.domain.media import File
from teranga.store.schema import media


def add(connection: Connection, message_seq: int, file: File) -> None:
    values = {"message_seq": message_seq, "media_type": file.media_type, "data": file.data}
    connection.execute(insert(media), values)


def get(connection: Connection, media_id: int) -> File | None:
    query = select(media.c.media_type, media.c.data).filter_by(id=media_id)
    row = connection.execute(query).first()
    return File(*row) if row else None


def of(connection: Connection, message_seqs: Collection[int]) -> dict[int, list[tuple[int, str]]]:
    """For each of these messages that has files, their ids and media types."""
    query = select(media.c.message_seq, media.c.id, media.c.media_type).order_by(media.c.id)
    found: dict[int, list[tuple[int, str]]] = {}
    for seq, media_id, media_type in connection.execute(
        query.where(media.c.message_seq.in_(message_seqs))
    ):
        found.setdefault(seq, []).append((media_id, media_type))
    return found
