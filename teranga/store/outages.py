"""The errors that mean "Redis or the database cannot serve now", and say nothing of the input."""

import sqlite3

from redis import RedisError
from sqlalchemy import exc


class DatabaseUnavailableError(Exception):
    """Stands for psycopg's errors, so that nobody needs psycopg to catch them."""


OUTAGES = (
    RedisError,
    sqlite3.OperationalError,
    exc.OperationalError,
    exc.TimeoutError,
    DatabaseUnavailableError,
)
