"""Keeps a slow, dead or babbling hosted model from costing a customer their answer."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import TypeVar

from graphs.context import Context
from graphs.hosted import NonsenseError
from graphs.model import Document, Draft, Model, Question
from graphs.time_limit import within
from teranga.domain.messages import Route

TRIES = 2
# No call starts once a turn has lasted this many time limits.
LIMITS_A_TURN = 3
_PROBE_PAUSES = (1, 2, 4, 8, 15)
_RATE_LIMIT_PAUSE = 0.5

log = logging.getLogger(__name__)
T = TypeVar("T")


class Fallback:
    """Asks the hosted model, and the local one when that fails."""

    def __init__(self, hosted: Model, local: Model, timeout: float) -> None:
        self._hosted = hosted
        self._local = local
        self._timeout = timeout
        self._down = threading.Lock()  # held by the thread that probes a dead model
        self._answered_at = time.monotonic()

    def classify(self, question: Question) -> Route:
        return self._ask(lambda model: model.classify(question), question.context)

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft:
        return self._ask(lambda model: model.answer(question, documents), question.context)

    def _ask(self, call: Callable[[Model], T], context: Context) -> T:
        deadline = context.started_at + LIMITS_A_TURN * self._timeout
        for tries_left in reversed(range(TRIES)):
            if self._down.locked() or time.monotonic() > deadline:
                break
            began = time.monotonic()
            try:
                return self._past_the_rate_limit(call, deadline)
            except Exception as error:  # noqa: BLE001 - each provider's client has its own errors
                context.usage.errors += 1
                status = _status(error)
                log.warning("model failed", extra={"error": type(error).__name__, "status": status})
                last = not tries_left or time.monotonic() > deadline or _is_rate_limit(error)
                about_this_message = (
                    isinstance(error, NonsenseError) or status == HTTPStatus.BAD_REQUEST
                )
                if last and not about_this_message and self._answered_at < began:
                    self._stop_asking()
        return call(self._local)

    def _past_the_rate_limit(self, call: Callable[[Model], T], deadline: float) -> T:
        """A refused call waits its turn, so a backlog drains at the pace that the model allows."""
        while True:
            try:
                result = within(self._timeout, lambda: call(self._hosted))
            except Exception as error:
                if not _is_rate_limit(error) or not self._waited(error, deadline):
                    raise
            else:
                self._answered_at = time.monotonic()
                return result

    def _waited(self, error: Exception, deadline: float) -> bool:
        headers = getattr(getattr(error, "response", None), "headers", {})
        asked = str(headers.get("retry-after", ""))
        pause = max(float(asked) if asked.replace(".", "", 1).isdecimal() else 0, _RATE_LIMIT_PAUSE)
        if self._down.locked() or time.monotonic() + pause > deadline:
            return False
        time.sleep(pause)
        return True

    def _stop_asking(self) -> None:
        if self._down.acquire(blocking=False):
            log.error("the hosted model is down: the local one answers until it is back")
            threading.Thread(target=self._probe, name="model-probe", daemon=True).start()

    def _probe(self) -> None:
        """Finds out when the model is back, so that no customer waits to find out."""
        pauses = iter(_PROBE_PAUSES)
        while True:
            time.sleep(next(pauses, _PROBE_PAUSES[-1]))
            try:
                within(self._timeout, lambda: self._hosted.classify(Question("Bonjour")))
            except NonsenseError:
                break
            except Exception:  # noqa: BLE001, S112
                continue
            break
        log.info("the hosted model is back")
        self._down.release()


def _status(error: Exception) -> int | None:
    return getattr(error, "status_code", None)


def _is_rate_limit(error: Exception) -> bool:
    # An empty balance is a 429 too, and no wait mends it.
    broke = getattr(error, "code", None) == "insufficient_quota"
    return _status(error) == HTTPStatus.TOO_MANY_REQUESTS and not broke
