"""The one RQ job. It carries no text, and is harmless when run twice."""

from collections.abc import Callable
from contextvars import ContextVar

from teranga.domain.messages import Address

# RQ finds a job's function by name, so each slot leaves here what the function needs.
ATTENDANT: ContextVar[Callable[[Address], None]] = ContextVar("attendant")


def attend(conversation: str) -> None:
    ATTENDANT.get()(Address.from_key(conversation))
