"""One try at giving a reply to its provider."""

import logging
from dataclasses import dataclass, field

from teranga.adapters.base import Adapter, Outgoing
from teranga.domain.delivery import (
    AWAITING_CUSTOMER,
    InDoubtError,
    RefusedError,
    RetryLaterError,
    SendError,
)
from teranga.domain.messages import Conversation, Message
from teranga.domain.profile import Profile
from teranga.review.reach import window_is_closed
from teranga.store.lease import Lease

# How long a reply waits for the customer to answer the template, before it fails.
INVITATION_SECONDS = 7 * 24 * 3600

log = logging.getLogger(__name__)


@dataclass
class Attempt:
    """The provider's ids for the parts that left, and what stopped the rest."""

    provider_ids: list[str] = field(default_factory=list)
    error: SendError | None = None
    # The template left in the reply's place.
    invited: bool = False


def attempt(
    adapter: Adapter | None,
    lease: Lease,
    conversation: Conversation,
    reply: Message,
    profile: Profile,
    now: float,
) -> Attempt:
    if adapter is None or conversation.opted_out_at:
        return Attempt(error=RefusedError("opted out" if adapter else "channel not set up"))
    result, from_bot = Attempt(), reply.author == "bot"
    try:
        # The bot only ever answers a message, so its replies are left for the provider to judge.
        if not from_bot and window_is_closed(conversation, {adapter.name: adapter}, now):
            ignored = (conversation.invited_at or 0) > max(
                conversation.wrote_at or 0, now - 2 * INVITATION_SECONDS
            )
            if ignored or not adapter.has_template:
                raise RefusedError(AWAITING_CUSTOMER)
            provider_id = adapter.send_template(conversation.customer)
            return Attempt([provider_id] if provider_id else [], invited=True)
        *parts, last = adapter.parts(conversation.customer, reply.text or "", from_bot=from_bot)
        label = profile.say("choose", conversation.language)
        calls = [Outgoing(conversation.customer, text) for text in parts]
        calls.append(
            Outgoing(conversation.customer, last, reply.id, reply.details.get("options", ()), label)
        )
        for outgoing in calls[reply.parts_sent :]:
            if not lease.held:
                raise RetryLaterError("lease lost")
            result.provider_ids.append(adapter.send(outgoing))
    except SendError as error:
        result.error = error
    except Exception:
        log.exception("the adapter crashed", extra={"channel": adapter.name})
        result.error = InDoubtError("adapter crashed")
    return result
