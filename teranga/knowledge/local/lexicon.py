"""Words as customers type them, reduced to terms that can be compared."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from snowballstemmer.french_stemmer import FrenchStemmer

from teranga.domain.text import fold, tokens
from teranga.domain.wording import Language

_WORD = re.compile(r"[^\W_]+")
_THOUSANDS = re.compile(r"(?<=\d)[ .\u00a0\u202f](?=\d{3}\b)")
_HALF = re.compile(r"(?i)\b(?:demi|1/2|half(?: a)?)[ -]?(kilo|kg|litre|liter)\b")
# These ask for the address with function words alone.
_WHERE = re.compile(r"(?i)\b(vous [eê]tes o[uù]|o[uù] [eê]tes.vous|where are you)\b")
_ELISION = re.compile(r"\b(?:[cdjlmnst]|qu)'")
# Any other sign may be an angry one.
_FRIENDLY = re.compile(r"[\w\s.,!'\u2019🙏👍👋😊🙂❤\ufe0f\U0001f3fb-\U0001f3ff]{1,40}")
_SMALL_TALK = {
    "greeting": {"bonjour", "bonsoir", "salut", "coucou", "hello", "hi", "morning", "evening"},
    "thanks": {"merci", "thanks", "thank"},
}
_POLITE = {"madame", "monsieur", "a", "vous", "you", "good", "beaucoup", "bien"}
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("ph", "f"), ("[cs]h", "S"), ("kh", "x"), ("h", ""), ("c(?=[eiy])", "s"), ("qu?|ck?", "k"),
        ("dj|g(?=[eiy])", "j"), ("gu(?=[eiy])", "g"), ("e?au", "o"), ("oi", "wa"), ("ou|w", "u"),
        ("y", "i"), ("[ae]i|e[rzt]$", "e"), ("[ae][nm](?![aeioumn])", "an"), ("tion", "sion"),
        ("z", "s"), (r"(.)\1+", r"\1"), ("(?<=...)[estxd]+$", ""),
    )
]  # fmt: skip


def lines(name: str) -> list[str]:
    text = files("teranga.knowledge").joinpath(f"lexicon/{name}.txt").read_text("utf-8")
    return [line for line in text.splitlines() if line.strip() and not line.startswith("#")]


@cache
def _spellings() -> dict[str, str]:
    pairs = (line.split(":", 1) for line in lines("spellings"))
    return {
        fold(variant.strip()): standard
        for standard, variants in pairs
        for variant in variants.split(",")
    }


@cache
def _function_words(language: str) -> frozenset[str]:
    return frozenset(tokens(" ".join(lines(f"function_words_{language}"))))


@cache
def _all_function_words() -> frozenset[str]:
    return _function_words("fr") | _function_words("en") | _function_words("wo")


@cache
def dictionary() -> dict[str, str]:
    """Each folded word of the synonym groups, with its proper spelling."""
    return {fold(word): word for group in _groups() for word in group}


@cache
def _groups() -> list[list[str]]:
    return [[word.strip() for word in line.split(",")] for line in lines("synonyms")]


@cache
def _group_heads() -> dict[str, str]:
    exact = {fold(word): fold(group[0]) for group in _groups() for word in group}
    return {_stem(word): head for word, head in reversed(exact.items())} | exact


def _stem(word: str) -> str:
    # A stemmer holds state, so threads cannot share one. The mark keeps stems apart from words.
    return f"{FrenchStemmer().stemWord(word)}-"


def spelled_out(word: str) -> str:
    return _spellings().get(word, word)


def is_function_word(word: str, language: str) -> bool:
    languages = ("en",) if language == "en" else ("fr", "wo")
    return any(word in _function_words(each) for each in languages)


def standardise(text: str) -> str:
    """Spell out abbreviations, and put common Wolof and Nouchi words into French."""
    english = language_of(text) == "en"

    def in_full(match: re.Match[str]) -> str:
        word, after = fold(match[0]), text[match.end() : match.end() + 1]
        keep = after in {"'", "\u2019"} or (english and word in _function_words("en"))
        return match[0] if keep else _spellings().get(word, match[0])

    spelled = _WHERE.sub(r"\g<0> (adresse)", " ".join(_WORD.sub(in_full, text).split()))
    return _HALF.sub(lambda half: "500 g" if half[1][0] in "kK" else "500 ml", spelled)


def content_words(text: str) -> list[str]:
    """The folded words that say what a text is about."""
    words = tokens(_ELISION.sub("", _THOUSANDS.sub("", fold(text))))
    # Only its accent tells "thé" from "the", or "maïs" from "mais".
    accented = {
        fold(word)
        for word in _WORD.findall(text.lower())
        if not word.isascii() and dictionary().get(fold(word)) == word
    }
    return [word for word in words if word in accented or word not in _all_function_words()]


@lru_cache(maxsize=20_000)
def term(word: str) -> str:
    """One name for a folded word, its inflections and its synonyms."""
    if word.isdecimal():
        return word
    heads, stem = _group_heads(), _stem(word)
    return heads.get(word) or heads.get(word.removesuffix("s")) or heads.get(stem, stem)


def terms(text: str) -> list[str]:
    return [term(word) for word in content_words(text)]


@lru_cache(maxsize=20_000)
def sound(word: str) -> str:
    """Roughly how a French reader says a folded word: "kaolak" and "kaolack" are alike."""
    for pattern, replacement in _SOUNDS:
        word = pattern.sub(replacement, word)
    return word


def small_talk(text: str) -> str | None:
    """Return "greeting" or "thanks" for a message that is surely nothing more."""
    words = set(tokens(standardise(text))) if _FRIENDLY.fullmatch(text) else set()
    kinds = (kind for kind, own in _SMALL_TALK.items() if words & own and words <= own | _POLITE)
    return next(kinds, None)


@cache
def _english_not_wolof() -> frozenset[str]:
    return frozenset(_function_words("en") - _function_words("wo"))


def language_of(text: str) -> Language | None:
    """None when the text is too short to tell."""
    english, french = _english_not_wolof(), _function_words("fr")
    words = [word for word in tokens(text) if len(word) > 1]
    for_english = sum(word in english and word not in french for word in words)
    for_french = sum(
        word not in english and (word in _all_function_words() or word in _spellings())
        for word in words
    )
    if for_english == for_french:
        return None
    return "en" if for_english > for_french else "fr"
