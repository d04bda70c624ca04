"""Finds what belongs to a row by following foreign keys, so that a new table is covered too."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Connection, Table, delete, or_, select, tuple_

from teranga.store.schema import metadata

Condition = ColumnElement[bool]


def of(table: Table, condition: Condition) -> Iterator[tuple[Table, Condition]]:
    """The rows that lead to the chosen ones, however indirectly. Parents come first."""
    found = {table: condition}
    for child in metadata.sorted_tables:
        links = [
            tuple_(*key.columns).in_(
                select(*(part.column for part in key.elements))
                .where(found[key.referred_table])
                .correlate(None)
            )
            for key in child.foreign_key_constraints
            if key.referred_table in found
        ]
        if links and child is not table:
            found[child] = or_(*links)
            yield child, found[child]


def erase(connection: Connection, table: Table, condition: Condition) -> dict[str, int]:
    """Delete what belongs to the chosen rows, but not these. Return each table's count."""
    return {
        child.name: connection.execute(delete(child).where(linked)).rowcount
        for child, linked in reversed(list(of(table, condition)))
    }
