"""Finds what a draft states that its evidence does not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from teranga.domain.likeness import amounts, stems
from teranga.domain.text import fold

_MONTHS = [
    "janv(?:ier)?|jan(?:uary)?", "fevr?(?:ier)?|feb(?:ruary)?", "mars|march",
    "avr(?:il)?|apr(?:il)?", "mai|may", "juin|june", "juil(?:let)?|july", "aout|aug(?:ust)?",
    "septemb(?:re|er)", "oct(?:obre|ober)?", "nov(?:embre|ember)?", "dec(?:embre|ember)?",
]  # fmt: skip
_MONTH = "|".join(_MONTHS)
_LARGE = r"mille|cents?|millions?|thousand|hundred"
_CURRENCY = r"f|fr|francs?|fcfa|cfa|xof|gnf|€|euros?|\$|dollars?"
_MEASURE = r"k?g|ml|cl|l|litres?|[cm]?m|go|gb|w|pages?"
_SPAN = r"%|heures?|hours?|jours?|days?|semaines?|weeks?|mois|months?|ans?|years?|min(?:utes)?"

# Tried in this order at each place, so that a date or a phone is not read as several numbers.
_FACT = re.compile(
    rf"""
    (?P<link>https?://\S+ | [\w.+-]*@[\w.-]+ | \b(?:[a-z0-9-]+\.)+[a-z]{{2,}}(?:/\S*)?)
    | (?P<code>[*#]\d[\d*#]+\#)
    | \b(?P<iso>\d{{4}}-\d\d-\d\d)
    | (?P<phone>\+?\b(?:\d{{3}}[ .-])?\d{{1,3}}(?:[ .-]\d{{2,4}}){{2,4}}[ .-]\d\d\b | \+?\d{{8,}})
    | \b(?P<date>\d\d?(?:/\d\d?(?:/\d{{2,4}})? | [.-]\d\d?[.-]\d{{2,4}}))\b
    | \b(?P<day_month>\d\d?(?:er|st|nd|rd|th)?\ (?:of\ )?(?:{_MONTH})\b\.?(?:\ \d{{4}})?)
    | \b(?P<month_day>(?:{_MONTH})\ \d\d?(?:st|nd|rd|th)?\b(?!\ \d{{3}}\b)(?:,?\ \d{{4}})?)
    | \b(?P<words>(?:\w+[ -])?(?:{_LARGE})(?:[ -]\w+){{0,3}}?\ (?:{_CURRENCY})\b
        | \d+\ ?(?:k|{_LARGE})\b)
    | \b(?P<time>\d\d?(?:\ ?h(?:\ ?\d\d)?|:\d\d))\b
    | (?P<before>(?:€|\$|\bfcfa|\bcfa|\bxof)\ ?)?
      (?P<number>(?:\d{{1,3}}(?:[ .,']\d{{3}}(?!\d))+ | \d+)(?:[.,]\d\d?(?!\d))?)
      (?:\ ?(?:(?P<currency>{_CURRENCY})|(?P<measure>{_MEASURE})|(?P<span>{_SPAN}))(?![a-z']))?
    """,
    re.VERBOSE,
)
_PAYMENT_CONFIRMED = re.compile(
    r"(paiement|versement|transfert|payment|transfer)\b[^.!?]{0,40}"
    r"\b(ete|est|bien|been|was|is) (recu|confirme|valide|received|confirmed)"
    r"|(recu|confirm\w+|received)( bien)? (votre|your) (paiement|versement|transfert|payment)"
    r"|(paiement|payment) (recu|confirme|received|confirmed)"
)
_FREE = re.compile(r"(?<!pas )(?<!not )\b(gratuit\w*|offerte?s?|sans frais|free(?! money| to))\b")
_HANDOVER = re.compile(
    r"\bje (vous )?(transmets|transfere)|vous (re)?(contacter|appeller)(a|ont|ons)\b"
    r"|\bi(?:'ll| will| am) (pass|forward|transfer)|will (contact|call|get back to) you"
)


@dataclass(frozen=True)
class _Fact:
    kind: str
    value: tuple[object, ...]
    written: str
    # A small bare number, such as a count of items, need not come from the files.
    needs_evidence: bool = True

    def is_backed_by(self, other: "_Fact") -> bool:
        if self.kind == "phone":
            ours, theirs = str(self.value[0]), str(other.value[0])
            with_code = ours.endswith(theirs) and len(ours) - len(theirs) <= 5
            return other.kind == "phone" and (with_code or theirs.endswith(ours))
        if self.kind == "date":
            return other.kind == "date" and other.value[: len(self.value)] == self.value
        # A table gives a price with no currency, but "500 g" or "3 jours" is never a price.
        bare = "number" in {self.kind, other.kind}
        hours = {self.kind, other.kind} == {"time", "span"}
        return self.value == other.value and (self.kind == other.kind or bare or hours)


def unsupported(draft: str, evidence: list[str], *, looked_up: bool = False) -> list[str]:
    """The prices, dates, phone numbers, links and promises that no piece of evidence holds.

    `looked_up` says that a tool found a payment of this customer's.
    """
    stated = [fact for fact in _facts(draft) if fact.needs_evidence]
    for text in evidence:  # the first usually holds them all
        known = list(_facts(text)) if stated else []
        stated = [fact for fact in stated if not any(map(fact.is_backed_by, known))]
    faults = [fact.written for fact in stated]
    said = fold(draft)
    # Only a ticket can promise a person, and only the shop's system can confirm a payment.
    for pattern in [_HANDOVER] if looked_up else [_HANDOVER, _PAYMENT_CONFIRMED]:
        if claim := pattern.search(said):
            quoted = said[max(claim.start() - 12, 0) : claim.end()]
            faults += [] if any(quoted in fold(text) for text in evidence) else [claim[0]]
    return faults + _unearned_gifts(draft, evidence)


def _unearned_gifts(draft: str, evidence: list[str]) -> list[str]:
    """What the draft calls free, unless a sentence says so of the same thing, on the same terms."""
    granted = [s for text in evidence for s in _sentences(text) if _FREE.search(s)]
    return [
        claim[0]
        for sentence in _sentences(draft)
        if (claim := _FREE.search(sentence))
        and not any(
            stems(_FREE.sub("", sentence)) & stems(source)
            and _conditions(source) <= amounts(sentence)
            for source in granted
        )
    ]


def _conditions(sentence: str) -> set[int]:
    return amounts(" ".join(re.findall(r"\b(?:des|partir de|plus de|from|over) [\d ]+", sentence)))


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!])\s+", fold(text))


def _facts(text: str) -> Iterator[_Fact]:
    for found in _FACT.finditer(fold(text)):
        written = found[0].strip()
        digits = [int(part) for part in re.findall(r"\d{1,30}", written)]
        if found["link"]:
            link = re.sub(r"^(https?://)?(www\.)?", "", written).rstrip(".,;:!?)/»\"'")
            yield _Fact("link", (link,), written)
        elif found["code"] or found["words"]:
            yield _Fact("words", (written,), written)
        elif found["phone"]:
            yield _Fact("phone", (re.sub(r"\D", "", written),), written)
        elif found["time"]:
            yield _Fact("time", tuple(digits if any(digits[1:]) else digits[:1]), written)
        elif found["number"]:
            yield _number(found, written)
        else:
            yield _Fact("date", _date(found, digits), written)


def _date(found: re.Match[str], digits: list[int]) -> tuple[int, ...]:
    if found["iso"]:
        digits = digits[::-1]
    elif not found["date"]:
        month = next(
            n for n, name in enumerate(_MONTHS, 1) if re.search(rf"\b({name})\b", found[0])
        )
        digits = [digits[0], month, *digits[1:]]
    return (*digits[:2], *(year % 100 for year in digits[2:]))


def _number(found: re.Match[str], written: str) -> _Fact:
    plain = re.sub(r"[ .,'](?=\d{3})", "", found["number"]).replace(",", ".")
    value = Decimal(plain)
    unit = next((name for name in ("currency", "measure", "span") if found[name]), None)
    kind = unit or ("currency" if found["before"] else "number")
    return _Fact(kind, (value,), written, kind != "number" or value >= 100)
