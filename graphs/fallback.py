"""Keeps a slow, dead or babbling hosted model from costing a customer their answer."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import TypeVar

from graphs.context import Context
from graphs.model import Document, Draft, Heard, Model, Question
from graphs.protocol import NonsenseError
from graphs.rate_limit import RateLimit, is_rate_limit
from teranga.domain.time_limit import within
from teranga.knowledge.local.lexicon import small_talk

TRIES = 2
# No call starts once a turn has lasted this many time limits.
LIMITS_A_TURN = 3
_PROBE_PAUSES = (1, 2, 4, 8, 15)

log = logging.getLogger(__name__)
T = TypeVar("T")


def cause_of(error: Exception) -> str:
    """Name a failure in a word or two. The error's own message may quote a customer or a key."""
    if status := getattr(error, "status_code", None):
        return f"HTTP {status}"
    if isinstance(error, NonsenseError):
        return "wrong shape"
    return "too slow" if "Timeout" in type(error).__name__ else type(error).__name__


class Fallback:
    """Asks the hosted model, and the local one when that fails or the day's budget is spent.

    `probe` makes a turn's call on a harmless question. `report` is told the cause for as long as
    the model is down, and None once it is back. `on_local` is called when the local one steps in.
    """

    def __init__(
        self,
        hosted: Model,
        local: Model,
        timeout: float,
        *,
        probe: Callable[[], None],
        may_spend: Callable[[], bool],
        report: Callable[[str | None], None],
        on_local: Callable[[], None] = lambda: None,
    ) -> None:
        self._hosted = hosted
        self._local = local
        self._timeout = timeout
        self._probe = probe
        self._may_spend = may_spend
        self._report = report
        self._on_local = on_local
        self._probing = threading.Lock()
        self._down = threading.Event()
        self._limit = RateLimit(LIMITS_A_TURN * timeout)

    def classify(self, question: Question) -> Heard:
        if question.reading.is_a_plain_step or small_talk(question.text):
            return self._local.classify(question)
        question.documents()  # outside the model's time limit
        heard = self._ask(lambda: self._hosted.classify(question), question.context)
        return heard or self._local.classify(question)

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft:
        if small_talk(question.text):
            return self._local.answer(question, documents)
        draft = self._ask(lambda: self._hosted.answer(question, documents), question.context)
        return draft or self._local.answer(question, documents)

    def _ask(self, call: Callable[[], T], context: Context) -> T | None:
        for tries_left in reversed(range(TRIES)):
            if self._down.is_set() or self._is_late(context) or not self._may_spend():
                break
            began = time.monotonic()
            try:
                return self._past_the_rate_limit(call, context)
            except Exception as error:  # noqa: BLE001 - each provider's client has its own errors
                context.usage.errors += 1
                log.warning("model failed", extra={"cause": cause_of(error)})
                if not tries_left or self._is_late(context) or is_rate_limit(error):
                    alone = self._limit.answered_at < began or _may_be_this_message(error)
                    if alone and not isinstance(error, NonsenseError):
                        self._suspect(error)
                    break
        self._on_local()
        return None

    def _is_late(self, context: Context) -> bool:
        return time.monotonic() > self._limit.deadline(context)

    def _past_the_rate_limit(self, call: Callable[[], T], context: Context) -> T:
        while True:
            try:
                result = within(self._timeout, call)
            except Exception as error:
                may_wait = is_rate_limit(error) and not self._down.is_set()
                if not (may_wait and self._limit.wait(error, context)):
                    raise
            else:
                self._limit.answered_at = time.monotonic()
                return result

    def _suspect(self, error: Exception) -> None:
        if self._probing.acquire(blocking=False):
            cause = None if _may_be_this_message(error) else cause_of(error)
            if cause:
                self._down.set()
            threading.Thread(target=self._watch, args=(cause,), name="probe", daemon=True).start()

    def _watch(self, cause: str | None) -> None:
        """Find out whether the model is down and when it is back, so that no customer waits to."""
        pauses = iter(_PROBE_PAUSES)
        if cause := cause or self._failure():
            self._down.set()
            log.error("the hosted model is down: the local one answers", extra={"cause": cause})
            while cause:
                self._report(cause)
                time.sleep(next(pauses, _PROBE_PAUSES[-1]))
                cause = self._failure()
            self._report(None)
            log.info("the hosted model is back")
        self._down.clear()
        self._probing.release()

    def _failure(self) -> str | None:
        try:
            within(2 * self._timeout, self._probe)
        except NonsenseError:
            pass  # such calls are billed, so they are not repeated with nobody asking
        except Exception as error:  # noqa: BLE001
            return cause_of(error)
        return None


def _may_be_this_message(error: Exception) -> bool:
    return getattr(error, "status_code", None) == HTTPStatus.BAD_REQUEST
