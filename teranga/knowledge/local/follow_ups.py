"""Carries the last product or place into a message that leaves it unsaid."""

import re

from teranga.domain.text import fold
from teranga.knowledge.local.frequencies import frequencies
from teranga.knowledge.local.index import Index
from teranga.knowledge.local.lexicon import content_words, dictionary, term

_REMEMBERED_MESSAGES = 4
_CONTINUES = re.compile(r"\W*(ok\W+|d'accord\W+|merci\W+)?(et|and|ak|(what|how) about)\b")
# A term that weighs less than this is one that customers use of anything: "prix", "disponible".
_GENERIC = 0.45
_EVERYDAY = 0.45
_SIZES = ("petit", "moyen", "grand", "gros", "taille", "g", "kg", "ml", "litre", "cm", "go")


def stand_alone(index: Index, message: str, earlier: list[str]) -> str:
    subject: list[str] = []
    for text in earlier[-_REMEMBERED_MESSAGES:]:
        words = _words(index, text)
        carried = _carried(index, text, words, subject)
        subject = _subject(index, [*carried, *words]) if words else subject
    carried = _carried(index, message, _words(index, message), subject)
    return f"{message} {' '.join(carried)}" if carried else message


def has_subject(index: Index, message: str) -> bool:
    """False for "c'est combien ?", which could be asked of anything."""
    asked = map(term, _words(index, message))
    return any(word in index.named or index.weight(word) > _GENERIC for word in asked)


def names_something_new(index: Index, message: str) -> bool:
    """Whether it has a product or place of its own, in the files or not."""
    return any(
        term(word) in index.named
        or (
            term(word) not in index.holders
            and (word in dictionary() or frequencies().of(word) < _EVERYDAY)
        )
        for word in _words(index, message)
        if index.weight(term(word)) > _GENERIC
    )


def is_elliptical(index: Index, message: str) -> bool:
    return bool(_CONTINUES.match(fold(message))) or not has_subject(index, message)


def _words(index: Index, text: str) -> list[str]:
    return content_words(index.spelled(text))


def _is_size(name: str) -> bool:
    return name.isdecimal() or name in {term(word) for word in _SIZES}


def _subject(index: Index, words: list[str]) -> list[str]:
    """The words that name a row; failing that, all that are not generic."""
    naming = [word for word in words if term(word) in index.named]
    return naming or [word for word in words if index.weight(term(word)) > _GENERIC] or words


def _carried(index: Index, text: str, words: list[str], subject: list[str]) -> list[str]:
    asked, before = {term(word) for word in words}, {term(word) for word in subject}
    rows = _best_rows(index, before)
    sizes = {word for word in asked if _is_size(word)}
    if rows and sizes and all(index.weight(word) <= _GENERIC for word in asked - sizes):
        # "Et la grande ?" keeps the product, and drops the size that it had.
        return [word for word in subject if not _is_size(term(word))]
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
