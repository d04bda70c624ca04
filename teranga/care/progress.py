"""How long work says where it is."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Report = Callable[[str], None]
T = TypeVar("T")
_EVERY_SECONDS = 2


def counted(items: Iterable[T], what: str, report: Report) -> Iterator[T]:
    """Says nothing of what ends quickly."""
    said_at = time.monotonic()
    for count, item in enumerate(items, 1):
        if time.monotonic() - said_at > _EVERY_SECONDS:
            report(f"  {what}: {count:,}")
            said_at = time.monotonic()
        yield item
