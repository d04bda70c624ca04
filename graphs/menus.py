"""Reads what a customer taps or sends in place of words: a menu's choice, a cart, a pin."""

import re
from collections.abc import Sequence
from dataclasses import replace

from langchain_core.messages import AnyMessage

from graphs import marks
from teranga.domain.basket import Talk
from teranga.domain.catalogue import Catalogue
from teranga.domain.messages import PERSON, Option
from teranga.domain.moves import QUESTIONS, Move, Reading
from teranga.domain.phones import phone_in
from teranga.domain.text import one_line, tokens
from teranga.knowledge.local.model import LocalModel
from teranga.knowledge.photos import asks_to_see, without_the_asking

_NUMBER = re.compile(
    r"(?:le |la |n |no |numero |choix |option |number )?(\d)(?: svp| stp| merci| please)?"
)
# A button's title is cut to about this length.
_SHORTEST_CUT_TITLE = 15
MAX_OPTIONS = 3
MAX_TITLE_LENGTH = 72
# Begins the id of an option that is a variant.
_VARIANT = "v:"


def asks_for_a_person(message: AnyMessage, talk: Talk) -> bool:
    is_tapped = message.additional_kwargs.get(marks.TAPPED) == PERSON
    return is_tapped or (_number(message) == 0 and talk.asks != "quantity")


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
        # After a list of variants, a number may be a quantity: the reader knows which.
        is_numbered = _number(message) == number and not option["id"].startswith(_VARIANT)
        if is_numbered or typed == title or (cut and not option["id"].startswith(_VARIANT)):
            return option["id"]
    return None


def buttons(catalogue: Catalogue, talk: Talk) -> list[Option]:
    variants = catalogue.find(talk.offered) if len(talk.offered) <= MAX_OPTIONS else []
    return [Option(id=_VARIANT + v.id, title=one_line(v.name, MAX_TITLE_LENGTH)) for v in variants]


def reading_of(
    message: AnyMessage,
    choice: str | None,
    local: LocalModel,
    talk: Talk,
    language: str,
    *,
    buying: bool,
) -> Reading:
    """Read the message's words, and add the moves of whatever came with them."""
    if choice:
        picked = Move("add" if buying else "price", (choice.removeprefix(_VARIANT),))
        return Reading((picked,) if choice.startswith(_VARIANT) else ())
    if marks.subject(message) and talk.about and not (message.text or marks.attached(message)):
        return Reading((Move("price", tuple(talk.about)),))
    if talk.asks == "phone" and phone_in(message.text[:80], local.shop.profile.country):
        return Reading((Move("phone", text=message.text[:80]),))
    if not buying and local.corrections.is_put_right(message.text[:2000]):
        return Reading()
    if not buying and (taught := local.corrections.variants_for(message.text[:2000])):
        return Reading((Move("price", taught),))
    if asks_to_see(message.text) and (shown := _to_show(message.text, local, talk, language)):
        return Reading(shown)
    cart = message.additional_kwargs.get(marks.CART, [])
    known = local.shop.catalogue.by_reference
    if not all(reference in known for reference, _ in cart):
        return Reading(unexplained="a cart with an unknown product")
    moves = [Move("add", (known[reference].id,), count) for reference, count in cart]
    reading = local.reader.read(
        message.text[:2000], language, talk, has_basket=buying or bool(cart)
    )
    if (pin := message.additional_kwargs.get(marks.PIN)) and (buying or moves):
        place = local.reader.place_in(pin) if talk.asks != "address" else ""
        moves += [Move("place", text=place)] if place else []
        moves.append(Move("address", text=pin))
    return replace(reading, moves=(*moves, *reading.moves))


def _to_show(text: str, local: LocalModel, talk: Talk, language: str) -> tuple[Move, ...]:
    """Read a wish to see a product as a question on its price. The turn adds the photo."""
    rest = without_the_asking(text)
    if any((move.quantity or 0) > 1 for move in local.reader.read(rest, language, talk).moves):
        return ()  # she orders as well
    reading = local.reader.read(f"prix {rest}", language, talk.closed())
    is_plain = reading.alarm != "loud" and all(move.kind in QUESTIONS for move in reading.moves)
    return reading.moves if is_plain else ()


def _number(message: AnyMessage) -> int | None:
    found = _NUMBER.fullmatch(" ".join(tokens(message.text)))
    return int(found[1]) if found else None
