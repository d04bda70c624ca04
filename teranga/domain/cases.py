"""A labelled message, as `teranga eval` and the training of the local model read it."""

import re
from typing import Literal

from pydantic import BaseModel, Field

from teranga.domain.text import fold


class Case(BaseModel):
    text: str
    history: list[str] = []
    sender: str | None = Field(None, alias="from")
    route: Literal["simple", "dispute", "human", "unknown", "off_topic", "not_dispute"] | None = (
        None
    )
    must_contain: list[str] = []
    must_not_contain: list[str] = []
    # In a FAQ set: the entry whose answer is "[[entry]]", or None if no entry fits.
    entry: str | None = None
    # Free, but for "unlisted_product", to which "we don't have it" is right.
    kind: str | None = None

    def is_answered_by(self, reply: str) -> bool:
        return all(holds(reply, fact) for fact in self.must_contain)


def holds(text: str, fact: str) -> bool:
    """Whatever the case, the accents, and how an amount is spaced."""
    return _plain(fact) in _plain(text)


def _plain(text: str) -> str:
    return re.sub(r"(?<=\d)( (?=\d|f\b)|\.(?=\d{3}(?!\d)))", "", fold(text))
