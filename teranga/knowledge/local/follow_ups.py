"""Carries the last product or place into a message that leaves it unsaid."""

import re

from teranga.domain.text import fold
from teranga.knowledge.local.index import Index
from teranga.knowledge.local.lexicon import content_words, term

_REMEMBERED_MESSAGES = 4
_CONTINUES = re.compile(r"\W*(ok\W+|d'accord\W+|merci\W+)?(et|and|ak|(what|how) about)\b")
# A term that weighs less than this is one that customers use of anything: "prix", "disponible".
_GENERIC = 0.45


def stand_alone(index: Index, message: str, earlier: list[str]) -> str:
    subject: list[str] = []
    for text in earlier[-_REMEMBERED_MESSAGES:]:
        words = _words(index, text)
        carried = _carried(index, text, words, subject)
        subject = _subject(index, [*carried, *words]) if words else subject
    carried = _carried(index, message, _words(index, message), subject)
    return f"{message} {' '.join(carried)}" if carried else message


def _words(index: Index, text: str) -> list[str]:
    return content_words(index.spelled(text))


def _subject(index: Index, words: list[str]) -> list[str]:
    """The words that name a row; failing that, all that are not generic."""
    naming = [word for word in words if term(word) in index.named]
    return naming or [word for word in words if index.weight(term(word)) > _GENERIC] or words


def _carried(index: Index, text: str, words: list[str], subject: list[str]) -> list[str]:
    asked, before = {term(word) for word in words}, {term(word) for word in subject}
    rows = _best_rows(index, before)
    if naming := asked & index.named.keys():
        # "Et le 500 g ?" keeps the product. "Et à Thiès ?" keeps nothing of Kaolack.
        named_now = _best_rows(index, naming)
        if len(named_now) == 1 or not (len(asked) <= 2 or _CONTINUES.match(fold(text))):
            return []
        kept = max((before & index.terms[row].title for row in named_now), key=len)
        return [word for word in subject if term(word) in kept - asked]
    # "Et à Bamako ?" has a subject of its own, even if the files never mention it.
    columns = {term for row in rows for term in index.terms[row].context}
    own = {term for term in asked - columns if index.weight(term) > _GENERIC}
    about_the_row = bool(asked & columns) or bool(_CONTINUES.match(fold(text))) or "?" in text
    return subject if about_the_row and not own and (rows or len(asked) <= 1) else []


def _best_rows(index: Index, named: set[str]) -> list[int]:
    """The rows whose names hold the most of these terms."""
    rows = sorted({row for term in named for row in index.named.get(term, ())})
    shared = [len(index.terms[row].title & named) for row in rows]
    most = max(shared, default=0)
    return [row for row, count in zip(rows, shared, strict=True) if count == most]
