"""The failures that get one line and an exit code, in place of a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

FAILED, WRONG_SETTING, UNAVAILABLE = 1, 2, 3


class CommandError(Exception):
    """The message says what is wrong and how to mend it."""


def explain(error: Exception) -> tuple[str, int] | None:
    from redis import RedisError

    from config.settings import SettingError
    from teranga.domain.limits import BadInputError
    from teranga.review.refusals import ConflictError, NotFoundError
    from teranga.store.migrations import NewerDatabaseError
    from teranga.store.outages import OUTAGES, DatabaseUnavailableError

    if isinstance(error, SettingError):
        return str(error), WRONG_SETTING
    if isinstance(
        error, CommandError | BadInputError | ConflictError | NotFoundError | NewerDatabaseError
    ):
        return str(error), FAILED
    if isinstance(error, ImportError):
        return f"the install is broken ({error}): install Teranga again", FAILED
    if isinstance(error, RedisError):
        return "Redis does not answer: start `teranga up`, or check REDIS_URL", UNAVAILABLE
    if isinstance(error, DatabaseUnavailableError) and error.args:
        return str(error), UNAVAILABLE
    if isinstance(error, OUTAGES):
        return "the database is locked, full or out of reach", UNAVAILABLE
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}", FAILED
    return None


@contextmanager
def explained() -> Iterator[None]:
    """End the process with one line and its exit code, if the error is one that users meet."""
    try:
        yield
    except Exception as error:
        if (found := explain(error)) is None:
            raise
        line, code = found
        print(f"teranga: {line}", file=sys.stderr)  # noqa: T201
        sys.exit(code)
