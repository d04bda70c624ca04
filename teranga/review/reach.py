"""Whether a customer can be written to now."""

from collections.abc import Mapping

from teranga.adapters.base import Adapter
from teranga.domain.delivery import WINDOW_SECONDS
from teranga.domain.messages import Conversation
from teranga.review.refusals import OptedOutError, WindowClosedError


def window_closes(
    conversation: Conversation, adapters: Mapping[str, Adapter], *, typed: bool = False
) -> float | None:
    """When free text stops being allowed, or None on a channel with no such rule.

    What a person has `typed` may be allowed for longer.
    """
    adapter = adapters.get(conversation.channel)
    if adapter is None or not adapter.has_window(conversation.customer):
        return None
    return (conversation.wrote_at or 0) + (adapter.staff_window if typed else WINDOW_SECONDS)


def window_is_closed(
    conversation: Conversation, adapters: Mapping[str, Adapter], now: float, *, typed: bool = False
) -> bool:
    closes = window_closes(conversation, adapters, typed=typed)
    return closes is not None and closes <= now


def check_reachable(
    conversation: Conversation, adapters: Mapping[str, Adapter], now: float, *, typed: bool = False
) -> None:
    """Tell an agent at once, while she still has her text, that it cannot leave."""
    if conversation.opted_out_at:
        raise OptedOutError
    if (
        window_is_closed(conversation, adapters, now, typed=typed)
        and not adapters[conversation.channel].has_template
    ):
        raise WindowClosedError
