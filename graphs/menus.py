"""Reads a customer's answer to a menu."""

import re
from collections.abc import Sequence

from langchain_core.messages import AnyMessage

from graphs import marks
from teranga.domain.text import tokens

_NUMBER = re.compile(
    r"(?:le |la |n |no |numero |choix |option |number )?(\d)(?: svp| stp| merci| please)?"
)
# A button's title is cut to about this length.
_SHORTEST_CUT_TITLE = 15


def asks_for_a_person(message: AnyMessage) -> bool:
    return _number(message) == 0


def choice_in(message: AnyMessage, history: Sequence[AnyMessage]) -> str | None:
    """The id of the option that was tapped, or picked by its number or its title."""
    offered = [option for past in history for option in marks.options(past)]
    tapped = message.additional_kwargs.get(marks.TAPPED)
    if any(option["id"] == tapped for option in offered):
        return str(tapped)
    # A number can be for the menu before the last reply: she tried one choice, and now another.
    replies = [past for past in history if past.type == "ai"][-2:]
    menu = next((found for reply in reversed(replies) if (found := marks.options(reply))), [])
    typed = " ".join(tokens(message.text))
    for number, option in enumerate(menu, start=1):
        title = " ".join(tokens(option["title"]))
        cut = len(typed) >= _SHORTEST_CUT_TITLE and title.startswith(typed)
        if _number(message) == number or typed == title or cut:
            return option["id"]
    return None


def _number(message: AnyMessage) -> int | None:
    found = _NUMBER.fullmatch(" ".join(tokens(message.text)))
    return int(found[1]) if found else None
