"""States of the whole shop."""

from sqlalchemy import Connection, bindparam, delete, select, text

from teranga.store.schema import switches

# Its value is the agent who paused the bot.
PAUSED = "paused"
# Followed by a channel's name. Its value is the provider's code for what the account needs.
ACCOUNT_FAULT = "account:"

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


def account_faults(connection: Connection) -> dict[str, str]:
    """The code with which each channel refuses the shop's account."""
    return {
        name.removeprefix(ACCOUNT_FAULT): code
        for name, code in sorted(current(connection).items())
        if name.startswith(ACCOUNT_FAULT)
    }
