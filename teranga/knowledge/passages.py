"""The unit that is read from a shop's file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    """A FAQ row has a `question`, another table's row has `cells`, and prose has neither."""

    source: str
    text: str
    question: str | None = None
    heading: str = ""
    cells: tuple[tuple[str, str], ...] = ()
