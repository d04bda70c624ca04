"""A warning that a flood cannot turn into a flood of log lines."""

import logging
import time

_EVERY_SECONDS = 60


class Seldom:
    def __init__(self, log: logging.Logger, event: str) -> None:
        self._log = log
        self._event = event
        self._times = 0
        self._quiet_until = 0.0

    def note(self) -> None:
        """Log at most once a minute, with how many times it happened since the last line."""
        self._times += 1
        if (now := time.monotonic()) >= self._quiet_until:
            self._log.warning(self._event, extra={"times": self._times})
            self._times, self._quiet_until = 0, now + _EVERY_SECONDS
