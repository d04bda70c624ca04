"""Retires a SQLite database whose shop moves: its processes stop, and none opens it again."""

import fcntl
import os
import signal
import threading
import time
from pathlib import Path

from config.settings import SettingError

_BEGUN, _ENDED = "moving", "moved"


class Retirement:
    def __init__(self, database: Path) -> None:
        self._mark = database.with_name(f"{database.name}.moved")
        # Each serving process holds a shared lock on it, until it ends.
        self._serving = database.with_name(f"{database.name}.serving")

    def refuse(self) -> None:
        if self.is_ended():
            raise SettingError("this shop has moved: set its new DATABASE_URL and REDIS_URL")
        if self._mark.exists():
            raise SettingError(
                "a move has begun. If it was interrupted, run `teranga move` again or, to stay"
                f" here, delete {self._mark}"
            )

    def serve(self) -> None:
        """Have this process stop, as on SIGTERM, when a move begins."""
        fcntl.flock(os.open(self._serving, os.O_CREAT | os.O_RDWR, 0o600), fcntl.LOCK_SH)
        self.refuse()
        threading.Thread(target=self._stop_on_a_move, name="retirement", daemon=True).start()

    def begin(self) -> None:
        self._mark.write_text(_BEGUN)

    def is_unserved(self) -> bool:
        with self._serving.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True

    def end(self) -> None:
        self._mark.write_text(_ENDED)

    def is_ended(self) -> bool:
        return self._mark.exists() and self._mark.read_text() == _ENDED

    def _stop_on_a_move(self) -> None:
        while not self._mark.exists():
            time.sleep(1)
        os.kill(os.getpid(), signal.SIGTERM)
