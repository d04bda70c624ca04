"""A hosted model's rate limit: a backlog drains at the pace that it allows."""

import math
import random
import time
from http import HTTPStatus

from graphs.context import Context

LONGEST_WAIT_SECONDS = 300
# With this many turns refused at once, it is worth waiting for a limit by the minute to lift.
BACKLOG_FROM, WINDOW_SECONDS = 8, 65
_SHORTEST_PAUSE = 0.5


def is_rate_limit(error: Exception) -> bool:
    # An empty balance is a 429 too, and no wait mends it.
    broke = getattr(error, "code", None) == "insufficient_quota"
    return getattr(error, "status_code", None) == HTTPStatus.TOO_MANY_REQUESTS and not broke


class RateLimit:
    """`patience` is how long a turn waits for a model that answers nobody."""

    def __init__(self, patience: float) -> None:
        self.answered_at = -math.inf
        self._patience = patience
        self._refused: set[int] = set()

    def wait(self, error: Exception, context: Context, since: float) -> bool:
        """Sleep until the call may be tried again, or return False if that is too long."""
        headers = getattr(getattr(error, "response", None), "headers", {})
        asked = str(headers.get("retry-after", ""))
        # Spread out, so that the same turns do not always come first.
        pause = max(
            float(asked) if asked.replace(".", "", 1).isdecimal() else 0,
            _SHORTEST_PAUSE * random.uniform(1, 2),  # noqa: S311
        )
        self._refused.add(id(context))
        try:
            time.sleep(_SHORTEST_PAUSE)  # by then, a backlog's other turns have been refused too
            resumes_at = time.monotonic() + pause - _SHORTEST_PAUSE
            # Time spent behind other customers does not count against this one's turn.
            context.started_at = max(context.started_at, self.answered_at)
            if (
                len(self._refused) >= BACKLOG_FROM
                and resumes_at < self.answered_at + WINDOW_SECONDS
            ):
                context.started_at = resumes_at
            if resumes_at > min(context.started_at + self._patience, since + LONGEST_WAIT_SECONDS):
                return False
            time.sleep(pause - _SHORTEST_PAUSE)
            return True
        finally:
            self._refused.discard(id(context))
