"""Facts about a message that are not its text. They ride in `additional_kwargs`."""

from langchain_core.messages import AnyMessage

from teranga.domain.messages import Option

# The kinds of file or card that came with a customer's message.
ATTACHED = "attached"
# The message belongs to a ticket that was closed.
SETTLED = "settled"
# The choices that a reply offered, and the id of the one that a customer tapped.
OPTIONS, TAPPED = "options", "tapped"


def attached(message: AnyMessage) -> list[str]:
    return list(message.additional_kwargs.get(ATTACHED, []))


def is_settled(message: AnyMessage) -> bool:
    return bool(message.additional_kwargs.get(SETTLED))


def options(message: AnyMessage) -> list[Option]:
    return list(message.additional_kwargs.get(OPTIONS, []))
