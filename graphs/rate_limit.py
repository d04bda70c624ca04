"""A hosted model's rate limit: a backlog drains at the pace that it allows."""

import math
import random
import time
from http import HTTPStatus

from graphs.context import Context

# A slot loses its conversation after three minutes.
LONGEST_EXCUSED_SECONDS = 120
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

    def wait(self, error: Exception, context: Context) -> bool:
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
            backlog = len(self._refused) >= BACKLOG_FROM
            lifts_soon = backlog and resumes_at < self.answered_at + WINDOW_SECONDS
            behind_others = (resumes_at if lifts_soon else self.answered_at) - context.started_at
            context.excused = min(max(context.excused, behind_others), LONGEST_EXCUSED_SECONDS)
            if resumes_at > self.deadline(context):
                return False
            time.sleep(pause - _SHORTEST_PAUSE)
            return True
        finally:
            self._refused.discard(id(context))

    def deadline(self, context: Context) -> float:
        """No call starts after it."""
        return context.started_at + context.excused + self._patience
