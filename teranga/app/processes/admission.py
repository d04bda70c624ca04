"""Admits a serving process to its Redis, and ends it if that Redis turns out to be another's."""

import logging
import os
import sys
import threading
import time
from contextlib import suppress

from config.settings import SettingError
from teranga.app.errors import WRONG_SETTING
from teranga.app.parts import Parts
from teranga.app.processes import data_loss
from teranga.app.processes.stack import is_embedded
from teranga.store import binding
from teranga.store.database import SqliteDatabase
from teranga.store.host_guard import KEPT_SECONDS, HostGuard
from teranga.store.outages import OUTAGES

MISMATCHES = {
    "taken": "this Redis and this database are not bound to each other: the Redis serves another"
    " database. Give each shop its own REDIS_URL and DATABASE_URL. If that database is gone,"
    " run `teranga bind --yes`",
    "unknown": "this database is bound to another Redis. Give each shop its own REDIS_URL and"
    " DATABASE_URL. If that Redis was lost or replaced, run `teranga bind`",
}

log = logging.getLogger(__name__)


class Admission:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        database, self._guard = parts.database, None
        if isinstance(database, SqliteDatabase):
            self._guard = HostGuard(parts.redis, database.path)
        self._token: str | None = None
        self.admitted = threading.Event()

    def start(self) -> "Admission":
        """Check now, and from then on. An outside Redis may come up later."""
        with suppress(*OUTAGES):
            self._check()
        threading.Thread(target=self._watch, name="admission", daemon=True).start()
        return self

    def _watch(self) -> None:
        while True:
            time.sleep(KEPT_SECONDS / 4)
            try:
                with suppress(*OUTAGES):
                    self._check()
            except SettingError as error:
                print(f"teranga: {error}", file=sys.stderr, flush=True)  # noqa: T201
                os._exit(WRONG_SETTING)

    def _check(self) -> None:
        parts, first = self._parts, not self.admitted.is_set()
        if first:
            data_loss.refuse(parts.settings, data_loss.redis_fault(parts.redis))
        if rival := self._guard and self._guard.claim():
            refusal = (
                f"this Redis already serves SQLite from {rival}, and SQLite cannot be shared:"
                " set DATABASE_URL to PostgreSQL everywhere, or use another REDIS_URL"
            )
            if first:
                raise SettingError(refusal)
            # The other came in during an outage. This one has the shop's history, so it stays.
            log.error(refusal)
            return
        if first and binds_itself(parts):
            binding.bind(parts.database, parts.redis)
        if first or binding.pairing(parts.database, parts.redis) != "bound":
            found = binding.join(parts.database, parts.redis, self._token)
            if found != "bound":
                raise SettingError(MISMATCHES[found])
        self._token = binding.token_of(parts.database)
        self.admitted.set()


def binds_itself(parts: Parts) -> bool:
    """Whether Redis and the database are in one data folder, and so can only be one shop's."""
    return is_embedded(parts) and not parts.settings.database_url
