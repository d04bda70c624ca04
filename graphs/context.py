"""What a run is told from outside the conversation's text."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from langgraph.runtime import Runtime

from teranga.domain.approvals import Action
from teranga.domain.explanations import Steps
from teranga.domain.orders import Order
from teranga.domain.tickets import Ticket


@dataclass
class Usage:
    """What the hosted model cost this turn. The model adds to it."""

    calls: int = 0
    errors: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(kw_only=True)
class Context:
    # From the channel, in canonical form. Nothing that the customer or a model says changes it.
    phone: str | None = field(default=None, repr=False)
    # What a program last sent with one of her messages.
    metadata: Mapping[str, Any] = field(default_factory=dict, repr=False)
    # Whether an order must ask for a number to call, as the channel gives none.
    needs_phone: bool = False
    # The customer's own tickets, latest first.
    tickets: Callable[[], Sequence[Ticket]] = list
    # Her own orders, latest first.
    orders: Callable[[], Sequence[Order]] = list
    # How many of each variant are in anyone's orders that are open, or delivered since a moment.
    held: Callable[[float], Mapping[str, float]] = lambda _since: {}
    # The actions that the model proposed this turn. None happens until the caller sees to it.
    proposals: list[tuple[Action, dict[str, str]]] = field(default_factory=list)
    started_at: float = field(default_factory=time.monotonic)
    # Seconds spent behind other customers at a rate limit, which the turn is not charged for.
    excused: float = 0
    usage: Usage = field(default_factory=Usage)
    # What `teranga explain` will show.
    steps: Steps = field(default_factory=Steps, repr=False)


def context_of(runtime: Runtime[Context] | None) -> Context:
    """A node that is called alone has no runtime, and a plain `invoke` has no context."""
    return runtime.context if runtime and runtime.context else Context()
