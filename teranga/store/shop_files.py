"""The shop's files on PostgreSQL, which every host serves."""

import hashlib
from collections.abc import Mapping

from sqlalchemy import Connection, delete, insert, select

from teranga.store.schema import shop_files


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digests(connection: Connection) -> dict[str, str]:
    rows = connection.execute(select(shop_files.c.name, shop_files.c.digest))
    return {row.name: row.digest for row in rows}


def get(connection: Connection, name: str) -> bytes:
    data: bytes = connection.execute(select(shop_files.c.data).filter_by(name=name)).scalar_one()
    return data


def change(connection: Connection, files: Mapping[str, bytes | None]) -> None:
    """Write each file, or delete it where it is None."""
    connection.execute(delete(shop_files).where(shop_files.c.name.in_(files)))
    for name, data in files.items():
        if data is not None:
            row = {"name": name, "digest": digest(data), "data": data}
            connection.execute(insert(shop_files), row)
