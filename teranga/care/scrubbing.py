"""Rewrites the files in which deleted text lingers."""

import sqlite3
from contextlib import closing, suppress

from redis import Redis, ResponseError

from teranga.care.errors import CareError
from teranga.care.exclusion import wait_for
from teranga.care.progress import Report
from teranga.store.database import SqliteDatabase


def scrub_sqlite(database: SqliteDatabase, report: Report) -> None:
    """`secure_delete` is not enough: it misses the copies that moving rows between pages leaves."""
    with closing(database.connect()) as connection:

        def rebuilt() -> bool:
            try:
                connection.execute("VACUUM")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
                return False
            return True

        def log_emptied() -> bool:
            busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            return not busy

        wait_for(rebuilt, "the database's write lock", report)
        wait_for(log_emptied, "the database's readers", report)


def scrub_redis(redis: Redis, report: Report) -> bool:
    """Return whether it had an append-only file, and let it be rewritten."""

    def idle() -> bool:
        state = redis.info("persistence")
        return not (state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"])

    def begun() -> bool:
        # One that is under way may have begun before the deletion.
        try:
            return idle() and bool(redis.bgrewriteaof())
        except ResponseError as error:
            if "in progress" not in str(error):
                raise
            return False

    with suppress(ResponseError):  # hosted servers withhold these commands
        if redis.info("persistence").get("aof_enabled"):
            wait_for(begun, "Redis to end a rewrite", report)
            wait_for(idle, "Redis to rewrite its file", report)
            if redis.info("persistence")["aof_last_bgrewrite_status"] != "ok":
                raise CareError(
                    "Redis could not rewrite its file: free some disk, and run this again"
                )
            return True
    return False
