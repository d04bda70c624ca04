"""A database's two kinds of transaction, and how SQLite gives them."""

import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine

from teranga.domain.messages import Address

BUSY_SECONDS = 5


class Database(ABC):
    engine: Engine

    @abstractmethod
    def now(self) -> float:
        """The clock of every time that is stored."""

    @abstractmethod
    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view of the database."""

    @abstractmethod
    def write(self, *only: Address) -> AbstractContextManager[Connection]:
        """A transaction. `only` promises that no other conversation is touched."""

    @abstractmethod
    def schema_lock(self) -> AbstractContextManager[None]:
        """Held by the one process that may create or change tables."""

    @abstractmethod
    def migrating(self) -> AbstractContextManager[Connection]:
        """The transaction in which the schema changes."""

    def allow_pauses(self, connection: Connection) -> None:  # noqa: B027
        """Let this transaction wait on a slow disk between two statements."""

    def close(self) -> None:
        self.engine.dispose()


class SqliteDatabase(Database):
    def __init__(self, path: Path) -> None:
        self.path = path
        # SQLite has one writer, and its busy handler polls. Threads queue here instead.
        self.writer = threading.Lock()
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            creator=self.connect,
            pool_size=8,
            max_overflow=0,
            pool_timeout=BUSY_SECONDS * 2,
            hide_parameters=True,
        )

    def connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        # The log is folded back early, and cut, so that it stays under a megabyte.
        # The system caches the file too, so each connection keeps few pages of its own.
        connection.executescript(
            "PRAGMA foreign_keys=ON; PRAGMA wal_autocheckpoint=128;"
            "PRAGMA journal_size_limit=524288; PRAGMA secure_delete=ON; PRAGMA cache_size=-512;"
        )
        return connection

    def now(self) -> float:
        return time.time()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self, *only: Address) -> Iterator[Connection]:  # noqa: ARG002
        """Take the write lock first: a transaction that asks for it late fails at once."""
        if not self.writer.acquire(timeout=BUSY_SECONDS):
            raise sqlite3.OperationalError("database is locked")
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        finally:
            self.writer.release()

    @contextmanager
    def schema_lock(self) -> Iterator[None]:
        with FileLock(f"{self.path}.lock"):
            yield

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        with closing(self.connect()) as raw:
            raw.execute("PRAGMA journal_mode=WAL")
        with self.write() as connection:
            yield connection
