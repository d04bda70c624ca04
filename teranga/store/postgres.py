"""The database on PostgreSQL, which several hosts can share. It needs the extra `postgres`."""

import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Connection, Engine, create_engine, event, exc
from sqlalchemy.engine import ExceptionContext

from teranga.domain.messages import Address
from teranga.store.database import BUSY_SECONDS, Database
from teranga.store.outages import DatabaseUnavailableError

# For each process, however many slots it has.
CONNECTIONS, BARE_CONNECTIONS = 6, 3

# The first halves of the advisory locks' keys.
_WRITING, _CONVERSATION, _SCHEMA = range(0x54455200, 0x54455203)
_CLOCK_SECONDS = 30
# The address may set these otherwise. They bound the wait for a server that has vanished.
_DEFAULTS = {
    "application_name": "teranga",
    "connect_timeout": "3",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "10000",
}
# A frozen process loses its locks before those who wait for them give up.
_SESSION = (
    f"SET idle_in_transaction_session_timeout = '{BUSY_SECONDS}s';"
    f"SET lock_timeout = '{BUSY_SECONDS + 3}s'"
)
# Read-only after a failover, and idle for too long: psycopg calls both internal errors.
_PASSING_STATES = {"25006", "25P03"}


class PostgresDatabase(Database):
    def __init__(self, url: str) -> None:
        try:
            given: dict[str, Any] = conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):
            raise ValueError("not a PostgreSQL address") from None  # its message quotes the address
        self._conninfo = make_conninfo("", **(_DEFAULTS | given | {"client_encoding": "UTF8"}))
        self.engine = self._pool(CONNECTIONS)
        # A pool apart, so that whoever holds a connection of one kind can get one of the other.
        self._bare = self._pool(BARE_CONNECTIONS)
        self._offset = self._clock_due = 0.0
        try:
            with self.read():  # sets the clock
                pass
        except (exc.DBAPIError, DatabaseUnavailableError):
            raise DatabaseUnavailableError(
                "PostgreSQL does not answer, or refuses the login: check DATABASE_URL"
            ) from None

    def now(self) -> float:
        """The server's clock, so that hosts whose own clocks differ agree on what is due."""
        return time.monotonic() + self._offset

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") as connection:
            yield connection

    @contextmanager
    def write(self, *only: Address) -> Iterator[Connection]:
        """Alone, as on SQLite, except that writes to different conversations run side by side."""
        locks = f"pg_advisory_xact_lock({_WRITING}, 0)"
        if only:
            # Sorted, so that two writers never each hold a lock that the other waits for.
            keys = sorted({zlib.crc32(address.key.encode()) >> 1 for address in only})
            locks = f"pg_advisory_xact_lock_shared({_WRITING}, 0)" + "".join(
                f", pg_advisory_xact_lock({_CONVERSATION}, {key})" for key in keys
            )
        # A stricter level would take its snapshot before the wait for the lock.
        begin = f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT {locks}"
        with self._transaction(begin) as connection:
            yield connection

    @contextmanager
    def schema_lock(self) -> Iterator[None]:
        with self.bare() as connection:
            # Polled: a statement that waited would hold up the holder's CREATE INDEX CONCURRENTLY.
            attempt = f"SELECT 1 WHERE pg_try_advisory_lock({_SCHEMA}, 0)"
            while not connection.execute(attempt).fetchone():
                time.sleep(0.05)
            try:
                yield
            finally:
                with suppress(psycopg.OperationalError):  # a lost session holds no lock
                    connection.execute(f"SELECT pg_advisory_unlock({_SCHEMA}, 0)")

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        with self.write() as connection:
            # Alembic loads its scripts inside the transaction, slowly on a busy host.
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '60s'")
            yield connection

    @contextmanager
    def bare(self) -> Iterator[psycopg.Connection[Any]]:
        """psycopg's own connection, outside any transaction."""
        with self._bare.connect() as pooled:
            driver: Any = pooled.connection.driver_connection
            try:
                yield driver
            except psycopg.Error as error:
                if not (driver.closed or _is_outage(error)):
                    raise
                pooled.invalidate()
                raise DatabaseUnavailableError from error

    def allow_pauses(self, connection: Connection) -> None:
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '10min'")

    def close(self) -> None:
        self.engine.dispose()
        self._bare.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        # A read commits too: on a rollback psycopg forgets its prepared statements.
        with self.engine.begin() as connection:
            if time.monotonic() >= self._clock_due:
                self._set_clock(connection)
            connection.exec_driver_sql(begin)
            yield connection

    def _set_clock(self, connection: Connection) -> None:
        """Done on the way into a transaction, so that `now` never waits and never fails."""
        asked = time.monotonic()
        query = "SELECT extract(epoch FROM clock_timestamp())"
        server = float(connection.exec_driver_sql(query).scalar_one())
        answered = time.monotonic()
        # The least change that agrees with this reading, so a slow answer spoils nothing.
        self._offset = min(max(self._offset, server - answered), server - asked)
        self._clock_due = answered + (_CLOCK_SECONDS if answered - asked < 0.05 else 0)

    def _pool(self, size: int) -> Engine:
        engine = create_engine(
            "postgresql+psycopg://",
            creator=self._open,
            pool_size=size,
            max_overflow=0,
            pool_timeout=BUSY_SECONDS * 2,
            pool_pre_ping=True,
            hide_parameters=True,
        )
        event.listen(engine, "handle_error", _as_outage)
        return engine

    def _open(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(self._conninfo, autocommit=True)
        connection.execute(_SESSION)
        return connection


def _is_outage(error: BaseException) -> bool:
    state = getattr(error, "sqlstate", None)
    return isinstance(error, psycopg.OperationalError) or state in _PASSING_STATES


def _as_outage(context: ExceptionContext) -> Exception | None:
    error = context.original_exception
    if context.is_pre_ping or not isinstance(error, psycopg.Error):
        return None
    return DatabaseUnavailableError() if context.is_disconnect or _is_outage(error) else None
