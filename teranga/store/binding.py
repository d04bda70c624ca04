"""Binds a Redis and a database to each other, by a token that both hold."""

import secrets
from typing import Literal

from redis import Redis
from sqlalchemy import delete, insert, select

from teranga.store.database import Database
from teranga.store.schema import binding

KEY = "teranga-binding"

# `taken`: the Redis serves another database. `unknown`: the database was served by another Redis.
Pairing = Literal["new", "bound", "taken", "unknown"]


def token_of(database: Database) -> str | None:
    with database.read() as connection:
        token: str | None = connection.scalar(select(binding.c.token))
    return token


def pairing(database: Database, redis: Redis) -> Pairing:
    return _compared(token_of(database), redis)


def join(database: Database, redis: Redis, shared: str | None = None) -> Pairing:
    """Bind the two if neither is bound yet. Safe when several processes start at once.

    `shared` is the token that the caller has seen in both. It is put back in an emptied Redis.
    """
    with database.write() as connection:
        stored = connection.scalar(select(binding.c.token))
        if shared and shared == stored:
            redis.set(KEY, shared, nx=True)
        found = _compared(stored, redis)
        if found != "new":
            return found
        token = secrets.token_hex(16)
        # The client may repeat a command, so the answer of SET itself says nothing.
        redis.set(KEY, token, nx=True)
        if _compared(token, redis) == "taken":
            return "taken"
        connection.execute(insert(binding), {"token": token})
    return "bound"


def bind(database: Database, redis: Redis) -> None:
    """Bind the two, whatever each was bound to. Their former partners are then refused."""
    with database.write() as connection:
        if _compared(connection.scalar(select(binding.c.token)), redis) != "bound":
            token = secrets.token_hex(16)
            connection.execute(delete(binding))
            connection.execute(insert(binding), {"token": token})
            redis.set(KEY, token)


def _compared(token: str | None, redis: Redis) -> Pairing:
    held = redis.get(KEY)
    if held is None:
        return "new" if token is None else "unknown"
    return "bound" if token is not None and held == token.encode() else "taken"
