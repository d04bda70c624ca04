"""Reads where she wants her order, and her questions on delivery."""

from itertools import pairwise

from teranga.domain.moves import Move
from teranga.knowledge.reader.notes import Notes
from teranga.knowledge.reader.sentences import Sentence

_NO_ADDRESS = ("price", "total", "cancel", "remove", "more", "change", "instead", "later", "list")


def is_an_address(notes: Notes, sentence: Sentence) -> bool:
    """Asked for her address, she gives it, unless she plainly does something else."""
    if notes.talk.asks != "address" or "?" in sentence.text or sentence.has(*_NO_ADDRESS):
        return False
    shelves = notes.matcher.shelves
    is_counted = any(
        word.is_number
        and (after.key in shelves.heads or after.kind == "pack")
        and p not in sentence.marks
        for p, (word, after) in enumerate(pairwise(sentence.words))
    )
    numbers = [word.number or 0 for word in sentence.words if word.is_number]
    is_a_quantity = (
        len(numbers) == 1 and numbers[0] < 20 and not (sentence.left() or sentence.places)
    )
    is_moving = sentence.places and sentence.has("no", "delivery")
    does_else = (
        is_counted
        or is_moving
        or is_a_quantity
        or sentence.is_question
        or sentence.has("buy", "pick_up", "stock", "other", "how", "repeat")
    )
    return sentence.has("address") or not (
        does_else or sentence.plain(0) in {"sans", "avec", "vous"}
    )


def read_address(notes: Notes, sentence: Sentence) -> None:
    named, left = next(iter(sentence.places), None), sentence.left()
    # Further on, a place is only a landmark: "sur la route de Ouakam".
    if named and not notes.moves and not any(position < named.span.start for position in left):
        notes.moves.append(Move("place", text=named.place))
    if left or any(w.is_number and p not in sentence.marks for p, w in enumerate(sentence.words)):
        notes.moves.append(Move("address", text=sentence.text.strip(" \n.")))
        notes.unexplained += [] if sentence.has("address") else [sentence.text.strip()]


def read(notes: Notes, sentence: Sentence, *, has_goods: bool) -> None:
    asks, is_buying = notes.talk.asks, notes.is_buying or notes.has("buy")
    is_asked = "?" in sentence.text and not sentence.has("buy")
    if sentence.places and is_buying:
        is_only_asked = is_asked and asks == "confirm"
        notes.moves.append(
            Move("delivery" if is_only_asked else "place", text=sentence.places[0].place)
        )
        _address_within(notes, sentence)
    elif sentence.places:
        _question_on_a_place(notes, sentence, has_goods=has_goods)
    elif sentence.has("pick_up") and is_buying and (not is_asked or asks in {"place", "address"}):
        notes.moves.append(Move("pick_up"))
    elif _is_of_delivery(notes, sentence) and not (sentence.left() or notes.names_a_place):
        _question_with_no_place(notes, sentence, has_goods=has_goods)
    elif sentence.is_question or not is_buying:
        return
    elif sentence.has("address") and (asks != "place" or notes.names_a_place):
        _address_within(notes, sentence)
    elif asks == "place" and not (has_goods or notes.moves or notes.names_a_place):
        is_a_remark = sentence.has("with", "other", "how", "remove") or notes.is_in_the_files(
            sentence
        )
        notes.moves += [Move("place")] if sentence.left() and not is_a_remark else []


def _is_of_delivery(notes: Notes, sentence: Sentence) -> bool:
    goes_on = notes.talk.topic == "delivery" and sentence.has("delay", "price") and not notes.moves
    return sentence.has("delivery") or goes_on


def _question_on_a_place(notes: Notes, sentence: Sentence, *, has_goods: bool) -> None:
    left = sentence.left()
    is_asked = sentence.has("delivery", "price", "total", "delay") or not left or has_goods
    if not has_goods and notes.is_in_the_files(sentence):
        notes.rest.append(sentence.text.strip())
        is_asked = sentence.has("price", "delay") and sentence.has("delivery")
    elif not sentence.has("stock", "alarm", "how"):
        is_asked = is_asked or sentence.is_question or len(left) == 1
    if is_asked and len(left) <= 6:
        notes.moves += [Move("delivery", text=named.place) for named in sentence.places]


def _question_with_no_place(notes: Notes, sentence: Sentence, *, has_goods: bool) -> None:
    talk = notes.talk
    if not notes.matcher.shelves.catalogue.zones:
        notes.moves += [Move("place")] if talk.asks == "place" and not sentence.is_question else []
    elif talk.place and (sentence.has("price", "delay", "total") or talk.topic == "delivery"):
        is_summed = notes.is_buying and sentence.has("total")
        notes.moves += [] if is_summed else [Move("delivery", text=talk.place)]
    elif not (has_goods or sentence.has("total")) and (sentence.is_question or not notes.is_buying):
        notes.moves.append(Move("delivery"))


def _address_within(notes: Notes, sentence: Sentence) -> None:
    """Take as the address what follows the place, or the first word of an address."""
    first = min([*sentence.at("address")[:1], *(named.span.stop for named in sentence.places[:1])])
    ends = [p for p in sentence.at("product", "price", "total") if p >= first]
    span = range(first, min(ends, default=len(sentence.words)))
    has_a_number = any(len(sentence.plain(p)) > 2 and sentence.words[p].is_number for p in span)
    if set(span) & set(sentence.at("address")) or (has_a_number and notes.talk.asks == "place"):
        notes.moves.append(Move("address", text=sentence.typed(span[0], span[-1])))
        sentence.marks |= dict.fromkeys(span, "place")
