"""Staff's accounts, and the logins that are open on them."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, or_, select, update

from teranga.store import erased_ids
from teranga.store.schema import agents, logins


@dataclass(frozen=True)
class Account:
    name: str
    whatsapp: str | None
    telegram: str | None
    hours: str | None = None


_LISTED = select(agents.c.name, agents.c.whatsapp, agents.c.telegram, agents.c.hours).order_by(
    agents.c.name
)
_WITH_A_PHONE = select(agents.c.name, agents.c.created_at).where(
    or_(agents.c.whatsapp.is_not(None), agents.c.telegram.is_not(None))
)


def listed(connection: Connection) -> list[Account]:
    return [Account(**row._asdict()) for row in connection.execute(_LISTED)]


def with_a_phone(connection: Connection) -> dict[str, float]:
    """Their names, and when each account was made."""
    return {row.name: row.created_at for row in connection.execute(_WITH_A_PHONE)}


def change(connection: Connection, account: Account) -> None:
    connection.execute(update(agents).filter_by(name=account.name).values(vars(account)))


def set_hours(connection: Connection, name: str, hours: str | None) -> None:
    connection.execute(update(agents).filter_by(name=name).values(hours=hours))


def password_hash(connection: Connection, name: str) -> str | None:
    found: str | None = connection.scalar(select(agents.c.password_hash).filter_by(name=name))
    return found


def add(connection: Connection, account: Account, hashed: str, now: float) -> None:
    connection.execute(insert(agents), vars(account) | {"password_hash": hashed, "created_at": now})


def set_password(connection: Connection, name: str, hashed: str) -> None:
    connection.execute(update(agents).filter_by(name=name).values(password_hash=hashed))
    connection.execute(delete(logins).filter_by(agent=name))


def remove(connection: Connection, name: str) -> None:
    """Remove an account for good. Her logins go with her, by cascade."""
    removal = delete(agents).filter_by(name=name).returning(agents.c.created_at)
    for created_at in connection.scalars(removal).all():
        erased_ids.mark(connection, "agent", name, created_at)


def log_in(connection: Connection, name: str, token_hash: str, now: float, until: float) -> None:
    connection.execute(delete(logins).where(logins.c.expires_at <= now))
    connection.execute(
        insert(logins), {"token_hash": token_hash, "agent": name, "expires_at": until}
    )


def log_out(connection: Connection, token_hash: str) -> None:
    connection.execute(delete(logins).filter_by(token_hash=token_hash))


def logged_in(connection: Connection, token_hash: str, now: float) -> str | None:
    query = select(logins.c.agent).filter_by(token_hash=token_hash)
    agent: str | None = connection.scalar(query.where(logins.c.expires_at > now))
    return agent
