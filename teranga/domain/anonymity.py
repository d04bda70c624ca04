"""Takes names, phones, addresses and order numbers out of a text that may be reused."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from teranga.domain.likeness import telling_words
from teranga.domain.names import without_names
from teranga.domain.text import fold, tokens

_ABOUT_THE = r"(?:pour|concernant|sur|for|about) (?:ma|mon|votre|ta|ton|la|le|my|your)"
_ORDER = r"commande|cde|cmd|colis|facture|transaction|r[ée]f(?:[ée]rence)?|order|invoice|ticket"
# A reference follows its noun, or is letters joined to digits. A price or a size is neither.
_NUMBER_SIGN = r"(?:n[°ºo]\.?|num[ée]ro|number|#|:)"
_UNIT = r"(?![ .]?\d)(?! ?(?:f|fr|francs?|f?cfa|xof|€|kg|g|cm|m|jours?|h|pi[eè]ces?)\b)"
_CODE = rf"(?!f?cfa|xof)[a-z]{{1,5}}[-_/]?\d{{2,}}[\w-]*|\d{{2,}}(?:[-/]\w+)*\b{_UNIT}"
_REFERENCE = rf"(?:{_ORDER})\.?(?: ?{_NUMBER_SIGN})* ?(?:{_CODE})"
_CONTACT = re.compile(
    r"[\w.+-]{1,64}@[\w-]+\.[\w.]+"
    r"|(?<![\d/])(?:\+ ?|\(\+?)?\d(?:[ .()\u00a0\u202f-]{0,2}\d){7,14}(?!\d)"
)
_LED_CONTACT = re.compile(
    rf"(?i)(?:\b(?:au|à|sur|le|ce|ou|on|to|at|or|num[ée]ro|number) (?:: )?)*(?:{_CONTACT.pattern})"
)
_REACHING = re.compile(
    r"\b(appel|rappel|joi[gn]|contact|ecri[rsv]|numero|telephone|whatsapp|call|reach|write|number)"
)
_AMOUNTS = re.compile(
    r"\d{1,3}(?:[ .\u00a0\u202f]\d{3})*(?: ?- ?\d{1,3}(?:[ .\u00a0\u202f]?\d{3})*)?"
)
_DATE = re.compile(r"[0-3]?\d([.-])[01]?\d\1(?:19|20)\d\d")
_CURRENCY = re.compile(r"(?i) ?(?:f|fr|francs?|f?cfa|xof|gnf|€)\b")
_WORD = re.compile(r"\+?\w+|[%€$]")
_CLAUSE_END = re.compile(r"(?<=[,;!?\n])|(?<=\.)(?=\s)")

_REMOVALS = [
    (re.compile(pattern, re.IGNORECASE), kept)
    for pattern, kept in (
        (rf"\b{_ABOUT_THE} {_REFERENCE}", ""),
        (rf"(^|[,.!?(]\s*){_REFERENCE}(?=\s*(?:[,.!?:)]|$))", r"\1"),
        (rf"\b({_ORDER})\.?(?: ?{_NUMBER_SIGN})* ?(?:{_CODE})", r"\1"),
        (r"\b(?!f?cfa|xof)[a-z]{1,5}[-_]\d{3,}[\w-]*|\b(?:cmd|cde|ord|ref)\d{2,}\w*|#\d+", ""),
    )
]  # fmt: skip


def anonymous(text: str, private: Iterable[str] = (), *, by_customer: bool = True) -> str:
    """`private` holds the names that are known to be people's."""
    text = "".join(map(_without_contact, _CLAUSE_END.split(text)))
    text = without_names(text, private, by_customer=by_customer)
    for pattern, kept in _REMOVALS:
        text = pattern.sub(kept, text)
    return _tidied(text)


def cuts(written: str, kept: str) -> list[str]:
    """Return the runs of words that were written and are not kept."""
    words = list(_WORD.finditer(written))
    before, after = [fold(word[0]) for word in words], list(map(fold, _WORD.findall(kept)))
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [
        " ".join(written[words[first].start() : words[last - 1].end()].split())
        for change, first, last, _, _ in changes
        if change in {"delete", "replace"}
    ]


def _without_contact(clause: str) -> str:
    """Take a phone or an address out, with its clause if that only says where to call."""
    for found in _CONTACT.finditer(clause):
        is_price = _AMOUNTS.fullmatch(found[0]) and _CURRENCY.match(clause, found.end())
        if not (is_price or _DATE.fullmatch(found[0])):
            rest = _LED_CONTACT.sub("", clause)
            says_more = len(telling_words(rest)) > 2 and not _REACHING.search(fold(rest))
            if says_more or re.search(r"\d", rest) or clause.rstrip().endswith("?"):
                return rest
            return "." * clause.endswith((".", "!"))
    return clause


def _tidied(text: str) -> str:
    text = re.sub(r"\(\s*\)", "", text)
    text = re.sub(r"[ \t]+", " ", text)
    text = re.sub(r"(?: ?,)+ ?(?=[,.!?:]|$)| (?=[,.])", "", text)
    text = re.sub(r"(?<=[.!?]) ?[,.](?!\.)(?<!\.\.\.)", "", text)
    text = "\n".join(line.strip().lstrip(",.:;! ") for line in text.splitlines() if tokens(line))
    return text[:1].upper() + text[1:]
