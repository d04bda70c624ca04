"""Staff's accounts, and the logins that are open on them."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, or_, select, update

from teranga.store import erased_ids
from teranga.store.schema import agents, invitations, logins

Role = Literal["owner", "agent"]


@dataclass(frozen=True)
class Account:
    name: str
    whatsapp: str | None
    telegram: str | None
    hours: str | None = None
    role: Role = "owner"
    away: bool = False

    @property
    def is_owner(self) -> bool:
        return self.role == "owner"


_LISTED = select(*agents.c["name", "whatsapp", "telegram", "hours", "role", "away"]).order_by(
    agents.c.name
)
_WITH_A_PHONE = select(agents.c.name, agents.c.created_at).where(
    or_(agents.c.whatsapp.is_not(None), agents.c.telegram.is_not(None))
)


def listed(connection: Connection) -> list[Account]:
    return [Account(**row._asdict()) for row in connection.execute(_LISTED)]


def in_turn(connection: Connection) -> list[Account]:
    """Those who are not away, from the one who has waited longest for a ticket."""
    query = _LISTED.where(~agents.c.away).order_by(None)
    query = query.order_by(agents.c.given_at.nulls_first(), agents.c.name)
    return [Account(**row._asdict()) for row in connection.execute(query)]


def end_turn(connection: Connection, name: str, now: float) -> None:
    # Several tickets can be given out at one instant.
    last = connection.scalar(select(func.max(agents.c.given_at))) or 0
    connection.execute(update(agents).filter_by(name=name).values(given_at=max(now, last + 0.001)))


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


def logged_in(connection: Connection, token_hash: str, now: float) -> Account | None:
    query = _LISTED.join(logins).where(logins.c.token_hash == token_hash, logins.c.expires_at > now)
    row = connection.execute(query).first()
    return Account(**row._asdict()) if row else None


def invite(
    connection: Connection, token_hash: str, role: Role, by: str | None, until: float
) -> None:
    row = {"token_hash": token_hash, "role": role, "invited_by": by, "expires_at": until}
    connection.execute(insert(invitations), row)


def invited_as(connection: Connection, token_hash: str, now: float) -> Role | None:
    """An invitation holds while its giver is an owner or, if it has none, while nobody is."""
    query = select(invitations).filter_by(token_hash=token_hash)
    row = connection.execute(query.where(invitations.c.expires_at > now)).first()
    owners = {account.name for account in listed(connection) if account.is_owner}
    holds = row and (row.invited_by in owners if owners else row.invited_by is None)
    return row.role if row and holds else None


def withdraw_invitations(connection: Connection, **equal: object) -> None:
    connection.execute(delete(invitations).filter_by(**equal))
