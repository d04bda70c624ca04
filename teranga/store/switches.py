"""States of the whole shop."""

from sqlalchemy import Connection, bindparam, delete, select, text

from teranga.store.schema import switches

# Its value is the agent who paused the bot.
PAUSED = "paused"
# Followed by a channel's name. Its value is the provider's code for what the account needs.
ACCOUNT_FAULT = "account:"
# Followed by the name of a shop's file that cannot be read. Its value is the cause.
FILE_FAULT = "file:"
# Its value changes with each of staff's edits, which tells a worker that it is behind.
EDITION = "edition"

_ALL = select(switches.c.name, switches.c.value)
_TURN_OFF = delete(switches).filter_by(name=bindparam("switch"))
_TURN_ON = text("INSERT INTO switches VALUES (:name, :value, :now) ON CONFLICT DO NOTHING")


def current(connection: Connection) -> dict[str, str]:
    return {row.name: row.value for row in connection.execute(_ALL)}


def turn_on(connection: Connection, name: str, value: str, now: float) -> bool:
    """Return whether it was off."""
    return connection.execute(_TURN_ON, {"name": name, "value": value, "now": now}).rowcount == 1


def turn_off(connection: Connection, name: str) -> bool:
    """Return whether it was on."""
    return connection.execute(_TURN_OFF, {"switch": name}).rowcount == 1


def faults(connection: Connection, kind: str) -> dict[str, str]:
    """The cause of each fault of a kind, by the channel or the file that has it."""
    found = sorted(current(connection).items())
    return {name.removeprefix(kind): cause for name, cause in found if name.startswith(kind)}
