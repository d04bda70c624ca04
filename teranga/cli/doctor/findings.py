"""What a check reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "fault"]
    says: str
    remedy: str | None = None


def ok(says: str) -> Finding:
    return Finding("ok", says)


def warning(says: str, remedy: str) -> Finding:
    return Finding("warning", says, remedy)


def fault(says: str, remedy: str) -> Finding:
    return Finding("fault", says, remedy)
