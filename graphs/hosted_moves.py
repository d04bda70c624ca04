"""Shows a hosted model the products that fit, and checks the moves that it gives back."""

from typing import Literal

from pydantic import BaseModel

from graphs.model import Question
from teranga.domain.basket import MAX_LINES
from teranga.domain.catalogue import Variant
from teranga.domain.limits import storable
from teranga.domain.moves import QUESTIONS, Move, MoveKind, Reading
from teranga.knowledge.local.model import LocalModel

MAX_PRODUCTS = 40
_ON_PRODUCTS = {"price", "stock", "details", "more", "set", "remove"}


class SaidMove(BaseModel):
    """One thing that the customer does."""

    kind: MoveKind | Literal["other"]
    products: list[str] = []
    quantity: float | None = None
    text: str = ""


def products_shown(local: LocalModel, question: Question) -> dict[str, Variant]:
    """Those that her words, her basket or the talk name, by a short id; in a small shop, all."""
    catalogue, wishes = local.shop.catalogue, question.basket.wishes if question.basket else []
    ids = [id_ for move in question.reading.moves for id_ in move.ids[:12]]
    ids += [id_ for wish in wishes for id_ in wish.ids[:12]]
    ids += question.talk.about
    ids += list(catalogue.by_id) if len(catalogue.variants) <= MAX_PRODUCTS else []
    variants = catalogue.find(dict.fromkeys(ids))[:MAX_PRODUCTS]
    return {f"v{number}": variant for number, variant in enumerate(variants, start=1)}


def reading_of(
    said: list[SaidMove], shown: dict[str, Variant], local: LocalModel, question: Question
) -> Reading:
    """The model's moves if all are sound. Else the local reader's, if she is buying."""
    moves = [_checked(move, shown, local) for move in said[: 2 * MAX_LINES] if move.kind != "other"]
    if moves and all(moves):
        rest = question.text if any(move.kind == "other" for move in said) else ""
        return Reading(tuple(filter(None, moves)), rest)
    is_buying = any(move.kind not in QUESTIONS for move in question.reading.moves)
    return question.reading if is_buying else Reading(rest=question.text)


def _checked(said: SaidMove, shown: dict[str, Variant], local: LocalModel) -> Move | None:
    if said.kind == "other" or not shown.keys() >= set(said.products):
        return None
    if (said.kind in _ON_PRODUCTS and not said.products) or said.quantity != said.quantity:
        return None
    text = storable(said.text)[:300]
    if said.kind in {"place", "delivery"} and text:
        text = local.reader.place_in(text)
        if not text and said.kind == "delivery":
            return None
    elif said.kind in {"unlisted", "address", "note"} and not text:
        return None
    quantity = said.quantity and max(-1.0, min(said.quantity, 1e9))
    return Move(said.kind, tuple(shown[id_].id for id_ in said.products), quantity, text)
