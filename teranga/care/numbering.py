"""The last id that each table gave out. A restore must not give out an erased row's again."""

from sqlalchemy import Connection, Table, func, select, text

_SEQUENCE = "CAST(pg_get_serial_sequence(:name, :key) AS regclass)"


def last_id(connection: Connection, table: Table) -> int:
    if (key := table.autoincrement_column) is None:
        return 0
    query = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    if connection.dialect.name == "postgresql":
        query = f"SELECT pg_sequence_last_value({_SEQUENCE})"
    given = connection.scalar(text(query), {"name": table.name, "key": key.name})
    return int(max(given or 0, connection.scalar(select(func.max(key))) or 0))


def continue_after(connection: Connection, table: Table, last: int) -> None:
    """Never goes back."""
    if (key := table.autoincrement_column) is None:
        return
    values = {"name": table.name, "key": key.name, "last": max(last, last_id(connection, table))}
    if not values["last"]:
        return
    if connection.dialect.name == "postgresql":
        connection.execute(text(f"SELECT setval({_SEQUENCE}, :last)"), values)
    elif table.dialect_options["sqlite"]["autoincrement"]:
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
