"""Refuses to run on SQLite while another host, or another file, serves the same Redis."""

import logging
import os
import sys
import threading
import time
from contextlib import suppress

from redis import RedisError

from cli.errors import WRONG_SETTING
from config.settings import SettingError
from teranga.store.host_guard import KEPT_SECONDS, HostGuard

log = logging.getLogger(__name__)


def require_one_host(guard: HostGuard) -> None:
    admitted = False
    with suppress(RedisError):  # an outside Redis may come up later
        if rival := guard.claim():
            raise SettingError(_refusal(rival))
        admitted = True
    threading.Thread(target=_renew, args=(guard, admitted), name="one host", daemon=True).start()


def _renew(guard: HostGuard, admitted: bool) -> None:
    while True:
        time.sleep(KEPT_SECONDS / 4)
        with suppress(RedisError):
            if (rival := guard.claim()) is None:
                admitted = True
            elif admitted:
                # The other came in during an outage. This one has the shop's history, so it stays.
                log.error(_refusal(rival))
            else:
                print(f"teranga: {_refusal(rival)}", file=sys.stderr, flush=True)  # noqa: T201
                os._exit(WRONG_SETTING)


def _refusal(rival: str) -> str:
    return (
        f"this Redis already serves SQLite from {rival}, and SQLite cannot be shared:"
        " set DATABASE_URL to PostgreSQL everywhere, or use another REDIS_URL"
    )
