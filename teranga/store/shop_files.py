"""The shop's files as last published, for the hosts that do not have its folder."""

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


def replace(connection: Connection, files: Mapping[str, bytes]) -> None:
    """Make these the only files. Those that have not changed are not sent again."""
    stored, wanted = digests(connection), {name: digest(data) for name, data in files.items()}
    outdated = [name for name in stored if stored[name] != wanted.get(name)]
    connection.execute(delete(shop_files).where(shop_files.c.name.in_(outdated)))
    for name, data in files.items():
        if stored.get(name) != wanted[name]:
            row = {"name": name, "digest": wanted[name], "data": data}
            connection.execute(insert(shop_files), row)
