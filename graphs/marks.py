"""Facts about a message that are not its text. They ride in `additional_kwargs`."""

from collections.abc import Sequence
from typing import TypedDict

from langchain_core.messages import AnyMessage

from teranga.domain.basket import Talk
from teranga.domain.messages import Option

# The kinds of file or card that came with a customer's message.
ATTACHED = "attached"
# The message belongs to a ticket that was closed.
SETTLED = "settled"
# The choices that a reply offered, and the id of the one that a customer tapped.
OPTIONS, TAPPED = "options", "tapped"
# On a reply, where the sale stands. On a customer's message, her cart's lines and her pin.
TALK, CART, PIN = "talk", "cart", "pin"
# What a customer's message refers to: a quoted message, a product's page, an advert or a story.
SUBJECT = "subject"


class Subject(TypedDict):
    text: str
    # A product's reference, and the variants that a quoted reply was about.
    reference: str
    about: list[str]


def subject(message: AnyMessage) -> Subject | None:
    return message.additional_kwargs.get(SUBJECT)


def talk(history: Sequence[AnyMessage]) -> Talk:
    """What is being talked about. Only the very last reply can have left a question open."""
    replies = [message for message in history if message.type == "ai"]
    for age, reply in enumerate(reversed(replies[-3:])):
        if saved := reply.additional_kwargs.get(TALK):
            return Talk.model_validate(saved).closed() if age else Talk.model_validate(saved)
    return Talk()


def attached(message: AnyMessage) -> list[str]:
    return list(message.additional_kwargs.get(ATTACHED, []))


def is_settled(message: AnyMessage) -> bool:
    return bool(message.additional_kwargs.get(SETTLED))


def options(message: AnyMessage) -> list[Option]:
    return list(message.additional_kwargs.get(OPTIONS, []))
