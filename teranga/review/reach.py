"""Whether a customer can be written to now."""

from collections.abc import Mapping

from teranga.adapters.base import Adapter
from teranga.domain.messages import Conversation
from teranga.review.refusals import OptedOutError, WindowClosedError

WINDOW_SECONDS = 24 * 3600


def window_closes(conversation: Conversation, adapters: Mapping[str, Adapter]) -> float | None:
    """When free text stops being allowed, or None on a channel with no such rule."""
    adapter = adapters.get(conversation.channel)
    if adapter is None or not adapter.has_window(conversation.customer):
        return None
    return (conversation.wrote_at or 0) + WINDOW_SECONDS


def window_is_closed(
    conversation: Conversation, adapters: Mapping[str, Adapter], now: float
) -> bool:
    closes = window_closes(conversation, adapters)
    return closes is not None and closes <= now


def check_reachable(
    conversation: Conversation, adapters: Mapping[str, Adapter], now: float
) -> None:
    """Tell an agent at once, while she still has her text, that it cannot leave."""
    if conversation.opted_out_at:
        raise OptedOutError
    if (
        window_is_closed(conversation, adapters, now)
        and not adapters[conversation.channel].has_template
    ):
        raise WindowClosedError
