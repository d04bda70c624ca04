"""What the graphs are built from, when their builder is given nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from graphs.model import Model, Retriever
from graphs.tools import Toolbox
from teranga.knowledge.library import Library


@dataclass(frozen=True)
class Kit:
    library: Library | None = None
    model: Model | None = None
    toolbox: Toolbox | None = None
    retriever: Retriever | None = None

    @contextmanager
    def as_default(self) -> Iterator[None]:
        """So that a shop's own factory, which is given none of these, never gets the example's."""
        token = _DEFAULT.set(self)
        try:
            yield
        finally:
            _DEFAULT.reset(token)


_DEFAULT: ContextVar[Kit | None] = ContextVar("kit", default=None)


def default_kit() -> Kit:
    return _DEFAULT.get() or Kit()
