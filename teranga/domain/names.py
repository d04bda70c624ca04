"""Finds people's names in a text. A capital alone proves nothing: towns and brands have one."""

import re
from collections.abc import Iterable

from teranga.domain.likeness import telling_words
from teranga.domain.text import fold

_NAME = r"(?-i:[A-ZÀ-Ý][\w'’-]+(?: [A-ZÀ-Ý][\w'’-]+){0,2})"
_HELLO = r"bonjour|bonsoir|bjr|bsr|salut|coucou|sala+m(?: ?al[ae][iy]?ko?u?m)?|hello|hi|dear|merci"
_MY_NAME_IS = r"je m['’]appelle|mon nom est|my name is|moi c['’]est"
_I_AM = r"ici|je suis|i am|i['’]m"
_IT_IS = r"c['’]est|c"
_SHORT_TITLE = r"mme|mlle|mrs?"
_TITLE = rf"madame|monsieur|mademoiselle|{_SHORT_TITLE}|ms|tata|tonton|sokhna|serigne|(?-i:M\.)"
_GOES_ON = (
    r"(?:on|nous|vous|je|j|il|elle|c|ce|ça|le|la|les|l|oui|non|est|pas|bien|pour|et|we|you)\b"
)
_TITLED = rf"(?:{_SHORT_TITLE})\.? (?!{_GOES_ON})[^\W\d_]+(?: {_NAME})?|(?:{_TITLE})\.? {_NAME}"
_PAUSE = r"(?=\s*(?:[,.!]|$))"

_INTRODUCTION = re.compile(
    rf"\b(?:{_MY_NAME_IS}) ([\w'’-]+(?: {_NAME})?)"
    rf"|(?:^|(?<=[,.!?])\s*|\b(?:{_HELLO}) )(?:(?:{_I_AM}|{_IT_IS}) ({_TITLED})"
    rf"|(?:{_I_AM}) ({_NAME})(?: de {_NAME})?{_PAUSE})",
    re.IGNORECASE,
)
# From an agent, "C'est Treichville." is an answer.
_CUSTOMERS_INTRODUCTION = re.compile(
    rf"(?:^|(?<=[,.!?])\s*|\b(?:{_HELLO}) )(?:{_IT_IS}) ({_NAME}){_PAUSE}", re.IGNORECASE
)
_ADDRESS = re.compile(
    rf"\b(?:{_TITLED}|(?:{_TITLE})(?=\s*[,.!?]|$))"
    rf"|\b({_HELLO}),? {_NAME}{_PAUSE}|\b(oui|non|yes|no) {_NAME}(?=,)",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]{2,}")
_AS_A_NOUN = re.compile(r"(?i)\b(?:(?:le|la|les|une?|[nv]otre|the|our) |l['’])$")
_CALLING = re.compile(rf"(?i)\b(?:{_HELLO}|oui|non|yes|no) $")


def introduced(text: str) -> list[str]:
    """The names that a customer gives for herself."""
    found = [*_INTRODUCTION.finditer(text), *_CUSTOMERS_INTRODUCTION.finditer(text)]
    names = (name for match in found for name in match.groups() if name)
    return [re.sub(rf"(?i)^(?:{_TITLE})\.? ", "", name) for name in names]


def without_names(text: str, known: Iterable[str], *, by_customer: bool) -> str:
    text = _INTRODUCTION.sub("", text)
    if by_customer:
        text = _CUSTOMERS_INTRODUCTION.sub("", text)
    text = _ADDRESS.sub(lambda found: found[1] or found[2] or "", text)
    return _without_known(text, [words for name in known if (words := telling_words(name))])


def _without_known(text: str, names: list[list[str]]) -> str:
    """A profile may be called "Ali Livraison Abidjan", so only its first word goes anywhere."""
    first, every = {words[0] for words in names}, {word for words in names for word in words}
    last_removed = -2

    def kept(found: re.Match[str]) -> str:
        nonlocal last_removed
        word, before = fold(found[0]), text[max(found.start() - 20, 0) : found.start()]
        addresses = found.start() == last_removed + 1 or _CALLING.search(before)
        if (word in first and not _AS_A_NOUN.search(before)) or (word in every and addresses):
            last_removed = found.end()
            return ""
        return found[0]

    return _WORD.sub(kept, text)
