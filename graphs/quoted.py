"""Writes the catalogue's answers as documents, and puts them in place of a model's own prices."""

import re
from collections.abc import Sequence

from graphs.answers import Answers
from graphs.context import Context
from graphs.model import QUOTED
from graphs.stock import Stock
from teranga.domain.likeness import amounts
from teranga.domain.moves import QUESTIONS, Move
from teranga.domain.quoting import Quoting
from teranga.domain.wording import Language
from teranga.knowledge.local.search import Match
from teranga.knowledge.shop import Shop


def quoted_for(
    moves: Sequence[Move], shop: Shop, language: Language, context: Context
) -> list[Match]:
    answers = Answers(
        shop.catalogue, Quoting(shop.profile, language), Stock(shop, context.held).current
    )
    totals = [move for move in moves if move.kind == "total" and move.ids]
    place = next((move.text for move in moves if move.kind == "delivery"), None)
    found = [answers.to(move) for move in moves if move.kind in QUESTIONS - {"total"}]
    found += [answers.total(totals, place)] if totals else []
    return [
        Match(QUOTED, next(iter(answer.sources), ""), "", answer.text, 1.0)
        for answer in found
        if answer.text and not any(map(shop.is_withheld, answer.sources))
    ]


def with_our_prices(draft: str, quoted: Sequence[Match]) -> str:
    """Replace the sentences that give one of the catalogue's amounts: it may be another item's."""
    ours = "\n".join(match.text for match in quoted)
    sentences = re.split(r"(?<=[.!?])\s+|\n", draft)
    priced = [n for n, sentence in enumerate(sentences) if amounts(sentence) & amounts(ours)]
    if not priced or draft in ours:
        return draft
    kept = [ours if n == priced[0] else s for n, s in enumerate(sentences) if n not in priced[1:]]
    return "\n".join(kept)
