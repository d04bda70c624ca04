"""What the hosted model was asked each day, in the shop's time zone."""

from datetime import date

from sqlalchemy import Connection, select, text

from teranga.store.schema import model_usage

_ADD = text(
    "INSERT INTO model_usage VALUES (:day, :calls, :errors, :input_tokens, :output_tokens)"
    " ON CONFLICT (day) DO UPDATE SET calls = model_usage.calls + excluded.calls,"
    " errors = model_usage.errors + excluded.errors,"
    " input_tokens = model_usage.input_tokens + excluded.input_tokens,"
    " output_tokens = model_usage.output_tokens + excluded.output_tokens"
)


def add(connection: Connection, day: date, counts: dict[str, int]) -> None:
    connection.execute(_ADD, {"day": day.isoformat(), **counts})


def since(connection: Connection, first: date) -> dict[date, dict[str, int]]:
    """Each day's calls, errors, input_tokens and output_tokens."""
    rows = connection.execute(select(model_usage).where(model_usage.c.day >= first.isoformat()))
    days = (row._asdict() for row in rows)
    return {date.fromisoformat(counts.pop("day")): counts for counts in days}
