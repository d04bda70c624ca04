"""Passages for a hosted model, which weighs them itself: only their presence matters."""

from collections.abc import Callable

import numpy as np

from teranga.knowledge.local import parts
from teranga.knowledge.local.index import Index, Query
from teranga.knowledge.local.search import Match

# In place of a confidence, for a match that the ranker has not seen.
UNWEIGHED = -1.0
# From this likeness on, words alone find the answer as often as the encoder does.
_PLAIN_FROM = 0.5
_INTENT_SHARE = 0.6


def shortlist(index: Index, read: Callable[[str], Query], message: str, count: int) -> list[Match]:
    if not index.entries:
        return []
    scores, asked = index.by_words(message), parts.questions(message)
    if scores.max() < _PLAIN_FROM:
        likeness = index.likeness(read(message))
        by_meaning = likeness.any_meaning + _INTENT_SHARE * likeness.any_intent
    else:
        by_meaning = np.zeros_like(scores)
    for part in asked if len(asked) > 1 else ():
        scores = np.maximum(scores, index.by_words(part.text))
    best = (index.entries[n] for n in np.argsort(-(scores + by_meaning))[:count])
    return [Match(entry.id, entry.source, entry.title, entry.text, UNWEIGHED) for entry in best]
