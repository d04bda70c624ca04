"""Checks the disk, Redis, the database and the workers."""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing

from redis import RedisError, ResponseError
from sqlalchemy.exc import DatabaseError

from teranga.app.parts import Parts
from teranga.app.processes import data_loss
from teranga.app.processes.admission import MISMATCHES, binds_itself
from teranga.app.processes.stack import is_embedded, redis_answers
from teranga.cli.doctor.findings import Finding, fault, ok, warning
from teranga.store import binding, heartbeats, vitals
from teranga.store.database import Database
from teranga.store.migrations import REVISIONS, revision_of
from teranga.store.outages import OUTAGES

_FULL_MB, _LOW_MB = 100, 1000
# A worker that was started just before this command is given time to say so.
_STARTING_SECONDS = 5


def disk(parts: Parts) -> Iterator[Finding]:
    if loss := data_loss.disk_fault(parts):
        yield (warning if parts.settings.allow_data_loss else fault)(*loss)
    try:
        tempfile.TemporaryFile(dir=parts.data_dir).close()
    except OSError as error:
        remedy = "Run Teranga as the folder's owner, or change TERANGA_DATA_DIR."
        yield fault(f"{parts.data_dir} cannot be written: {error.strerror}", remedy)
    free = shutil.disk_usage(parts.data_dir).free // 10**6
    says = f"{free:,} MB free for {parts.data_dir}"
    remedy = "Move old backups away, set TERANGA_RETENTION_DAYS, or enlarge the disk."
    yield ok(says) if free >= _LOW_MB else (warning if free >= _FULL_MB else fault)(says, remedy)


def redis(parts: Parts) -> Iterator[Finding]:
    try:
        parts.redis.ping()
    except RedisError as error:
        if is_embedded(parts):
            yield fault("the embedded Redis is not running", "Start `teranga up` in this folder.")
        else:
            remedy = "Start it, or mend the host, port or password in REDIS_URL."
            yield fault(f"it does not answer ({type(error).__name__})", remedy)
        return
    try:
        about = parts.redis.info()  # CONFIG would say more, but managed servers forbid it
    except ResponseError:
        yield warning("it does not tell its persistence", "Check that `appendonly` is `yes`.")
        return
    yield ok(f"version {about.get('redis_version')} answers")
    if loss := data_loss.redis_fault(parts.redis):
        yield (warning if parts.settings.allow_data_loss else fault)(*loss)
    if about.get("aof_last_write_status") == "err":
        yield fault("it cannot write its append-only file", "Free some room on its disk.")
    opened = None if binds_itself(parts) else current_database(parts)
    if opened and (mismatch := MISMATCHES.get(binding.pairing(opened, parts.redis))):
        says, _, remedy = mismatch.partition(". ")
        yield fault(says, f"{remedy}.")


def database(parts: Parts) -> Iterator[Finding]:
    """Never migrates: a running older release may be using it."""
    postgres = bool(parts.settings.postgres_url)
    try:
        with closing(parts.open_database()) as opened:
            revision = revision_of(opened)
    except (*OUTAGES, DatabaseError, sqlite3.DatabaseError):
        if postgres:
            remedy = "Start it, or mend the host, name or password in DATABASE_URL."
            yield fault("PostgreSQL does not answer, or refuses the login", remedy)
        else:
            remedy = "Check its owner. If it is damaged, move it away and run `teranga restore`."
            yield fault(f"{parts.sqlite_path} cannot be read", remedy)
        return
    says = f"{'PostgreSQL' if postgres else 'SQLite'}, at version {revision}"
    if revision == REVISIONS[-1]:
        yield ok(says)
    elif revision is None:
        yield warning("it is empty", "Run `teranga migrate`, or just start Teranga.")
    elif revision in REVISIONS:
        remedy = "Take a backup, then restart Teranga or run `teranga migrate`."
        yield warning(f"{says}, and this program is at {REVISIONS[-1]}", remedy)
    else:
        yield fault(f"{says}, is from a newer Teranga", "Upgrade this one.")


def workers(parts: Parts) -> Iterator[Finding]:
    remedy = "Start `teranga up` or `teranga worker`. If it has just started, wait a minute."
    if not redis_answers(parts):
        yield fault("no worker can run without Redis", remedy)
        return
    deadline = time.monotonic() + _STARTING_SECONDS
    while not heartbeats.alive(parts.redis) and time.monotonic() < deadline:
        time.sleep(0.1)
    found = vitals.of_queue(parts.redis)
    if not found.workers:
        yield fault(f"no worker is alive, and {found.backlog} messages wait", remedy)
    elif found.stall(parts.settings.burst_seconds):
        says = f"a message has waited {found.oldest_seconds:.0f} s"
        yield fault(says, "Read the workers' logs. In a rush, raise TERANGA_WORKERS.")
    else:
        yield ok(f"{found.workers} alive, with {found.slots} slots")


def current_database(parts: Parts) -> Database | None:
    """The database, for the checks that read it, if it needs no migration."""
    try:
        with closing(parts.open_database()) as opened:
            return parts.database if revision_of(opened) == REVISIONS[-1] else None
    except (*OUTAGES, DatabaseError, sqlite3.DatabaseError):
        return None
