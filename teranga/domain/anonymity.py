"""Takes names, phones, addresses and order numbers out of a text that may be reused."""

import re
from collections.abc import Iterable

from teranga.domain.likeness import telling_words
from teranga.domain.text import fold, tokens

_NAME = r"(?-i:[A-ZÀ-Ý][\w'’-]+(?: [A-ZÀ-Ý][\w'’-]+){0,2})"
_HELLO = r"bonjour|bonsoir|bjr|bsr|salut|coucou|sala+m(?: ?al[ae][iy]?ko?u?m)?|hello|hi|dear|merci"
_MY_NAME_IS = r"je m['’]appelle|mon nom est|my name is|moi c['’]est"
_IT_IS = r"c['’]est|ici|je suis|i am|i['’]m"
_ABOUT_THE = r"(?:pour|concernant|sur|for|about) (?:ma|mon|votre|ta|ton|la|le|my|your)"
_TITLE = r"madame|monsieur|mademoiselle|mme|mlle|mrs?|ms|tata|tonton|sokhna|serigne|(?-i:M\.)"
_ORDER = r"commande|cde|cmd|colis|facture|transaction|r[ée]f(?:[ée]rence)?|order|invoice|ticket"
# A reference follows its noun, or is letters joined to digits. A price or a size is neither.
_NUMBER_SIGN = r"(?:n[°ºo]\.?|num[ée]ro|number|#|:)"
_UNIT = r"(?![ .]?\d)(?! ?(?:f|fr|francs?|f?cfa|xof|€|kg|g|cm|m|jours?|h|pi[eè]ces?)\b)"
_CODE = rf"(?!f?cfa|xof)[a-z]{{1,5}}[-_/]?\d{{3,}}[\w-]*|\d{{2,}}(?:[-/]\w+)*\b{_UNIT}"
_REFERENCE = rf"(?:{_ORDER})\.?(?: ?{_NUMBER_SIGN})* ?(?:{_CODE})"
_CONTACT = re.compile(
    r"[\w.+-]{1,64}@[\w-]+\.[\w.]+"
    r"|(?<![\d/])(?:\+ ?|\(\+?)?\d(?:[ .()\u00a0\u202f-]{0,2}\d){7,14}(?!\d)"
)
_AMOUNTS = re.compile(
    r"\d{1,3}(?:[ .\u00a0\u202f]\d{3})*(?: ?- ?\d{1,3}(?:[ .\u00a0\u202f]?\d{3})*)?"
)
_CURRENCY = re.compile(r"(?i) ?(?:f|fr|francs?|f?cfa|xof|gnf|€)\b")
_CLAUSE_END = re.compile(r"(?<=[,;!?\n])|(?<=\.)(?=\s)")

_REMOVALS = [
    (re.compile(pattern, re.IGNORECASE), kept)
    for pattern, kept in (
        (rf"\b(?:{_MY_NAME_IS}) [\w'’-]+(?: {_NAME})?", ""),
        (rf"(^|[,.!?]\s*|\b(?:{_HELLO}) )(?:{_IT_IS}) {_NAME}(?=\s*(?:[,.!]|$))", r"\1"),
        (rf"\b(?:{_TITLE})(?:\.? {_NAME}|(?=\s*[,.!?]|$))", ""),
        (rf"\b({_HELLO}|oui|non|yes|no),? {_NAME}(?=\s*(?:[,.!]|$))", r"\1"),
        (rf"\b{_ABOUT_THE} {_REFERENCE}", ""),
        (rf"(^|[,.!?(]\s*){_REFERENCE}(?=\s*(?:[,.!?:)]|$))", r"\1"),
        (rf"\b({_ORDER})\.?(?: ?{_NUMBER_SIGN})* ?(?:{_CODE})", r"\1"),
        (r"\b(?!f?cfa|xof)[a-z]{1,5}[-_]\d{3,}[\w-]*|\b(?:cmd|cde|ord|ref)\d{2,}\w*|#\d+", ""),
    )
]  # fmt: skip


def anonymous(text: str, private: Iterable[str] = ()) -> str:
    """`private` holds the names that are known to be people's."""
    text = "".join(map(_without_contact, _CLAUSE_END.split(text)))
    for pattern, kept in _REMOVALS:
        text = pattern.sub(kept, text)
    names = {word for name in private for word in telling_words(name) if not word.isdigit()}
    text = re.sub(r"[^\W\d_]{2,}", lambda word: "" if fold(word[0]) in names else word[0], text)
    return _tidied(text)


def _without_contact(clause: str) -> str:
    """The whole clause goes: "call me on" says nothing without its number."""
    for found in _CONTACT.finditer(clause):
        if not (_AMOUNTS.fullmatch(found[0]) and _CURRENCY.match(clause, found.end())):
            is_question = clause.rstrip().endswith("?")
            return _CONTACT.sub("", clause) if is_question else "." * clause.endswith((".", "!"))
    return clause


def _tidied(text: str) -> str:
    text = re.sub(r"\(\s*\)", "", text)
    text = re.sub(r"[ \t]+", " ", text)
    text = re.sub(r"(?: ?,)+ ?(?=[,.!?:]|$)| (?=[,.])", "", text)
    text = re.sub(r"(?<=[.!?]) ?[,.](?!\.)(?<!\.\.\.)", "", text)
    text = "\n".join(line.strip().lstrip(",.:;! ") for line in text.splitlines() if tokens(line))
    return text[:1].upper() + text[1:]
