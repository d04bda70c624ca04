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
from graphs.rate_limit import RateLimit, is_rate_limit
from graphs.time_limit import within
from teranga.domain.messages import Route

TRIES = 2
# No call starts once a turn has lasted this many time limits.
LIMITS_A_TURN = 3
_PROBE_PAUSES = (1, 2, 4, 8, 15)

log = logging.getLogger(__name__)
T = TypeVar("T")


class Fallback:
    """Asks the hosted model, and the local one when that fails or the day's budget is spent."""

    def __init__(
        self,
        hosted: Model,
        local: Model,
        timeout: float,
        may_spend: Callable[[], bool] = lambda: True,
    ) -> None:
        self._hosted = hosted
        self._local = local
        self._timeout = timeout
        self._may_spend = may_spend
        self._down = threading.Lock()  # held by the thread that probes a dead model
        self._limit = RateLimit(LIMITS_A_TURN * timeout)

    def classify(self, question: Question) -> Route:
        route = self._ask(lambda: self._hosted.classify(question), question.context)
        return route or self._local.classify(question)

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft:
        draft = self._ask(lambda: self._hosted.answer(question, documents), question.context)
        return draft or self._local.answer(question, documents)

    def _ask(self, call: Callable[[], T], context: Context) -> T | None:
        for tries_left in reversed(range(TRIES)):
            if self._down.locked() or self._is_late(context) or not self._may_spend():
                break
            began = time.monotonic()
            try:
                return self._past_the_rate_limit(call, context)
            except Exception as error:  # noqa: BLE001 - each provider's client has its own errors
                context.usage.errors += 1
                status = getattr(error, "status_code", None)
                log.warning("model failed", extra={"error": type(error).__name__, "status": status})
                last = not tries_left or self._is_late(context) or is_rate_limit(error)
                about_this_message = (
                    isinstance(error, NonsenseError) or status == HTTPStatus.BAD_REQUEST
                )
                if last and not about_this_message and self._limit.answered_at < began:
                    self._stop_asking()
                if last:
                    break
        return None

    def _is_late(self, context: Context) -> bool:
        return time.monotonic() > self._limit.deadline(context)

    def _past_the_rate_limit(self, call: Callable[[], T], context: Context) -> T:
        while True:
            try:
                result = within(self._timeout, call)
            except Exception as error:
                may_wait = is_rate_limit(error) and not self._down.locked()
                if not (may_wait and self._limit.wait(error, context)):
                    raise
            else:
                self._limit.answered_at = time.monotonic()
                return result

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
