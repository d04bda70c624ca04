"""Finds what may still be one customer's in an anonymised text: a name, a bare number or a debt.

Staff clear each with a tick, so a doubt is reported.
"""

import re
from collections.abc import Collection, Iterator

from teranga.domain.likeness import telling_words
from teranga.domain.proper_nouns import NOT_PEOPLE, PEOPLE
from teranga.domain.text import fold, tokens

# How many characters around a word are read to judge it.
_CONTEXT = 60
_CLAUSE_END = re.compile(r"(?<=[,;.!?])\s+|\n")
_WORD = re.compile(r"\b[^\W\d_]{2,}(?:-[^\W\d_]+)*\b")
# Thousands may be spaced, and letters may be joined, as in 9h30 or B12.
_NUMBER = re.compile(r"\b\d{1,3}(?:[ .\u00a0\u202f]\d{3})+(?!\d)\w*|\b\w*\d\w*(?:[.,:/]\d+)*")

# The rest are matched on folded text.
_OPENS = re.compile(r"(?:^|[.!?\n])[\W\d]*$")
_BEFORE_A_THING = re.compile(
    r"\b(?:(?:le|la|une?|du|en|au|[nv]os|the|marque|modele|brand|model|ville de|marche) |l')$"
    r"|\b(?:livr(?:e|ez|ons|aisons?)|expedi(?:e|ez|ons|tions?)|deliver[sy]?|ship(?:s|ping)?"
    r"|magasin|boutique|situee?s?|shop|store|located)(?: [a-z]+){0,2} (?:a|sur|vers|to|in) $"
)
_PRIVATE_NOUN = (
    r"villa|maison|appartement|appt?|porte|portail|lot|ilot|immeuble|batiment|chambre|etage"
    r"|\w*code|pin|passe|compte|numero|n°|house|flat|apartment|door|gate|room|password|account"
)
_NAMED = re.compile(rf"(?i)\b(?:{_PRIVATE_NOUN}) ?(?:n[°o] ?|: ?)?$")
_SECRET = re.compile(r"\b(?:\w*code|pin|mot de passe|password|numero|number|portail|gate)\b")
_UNIT = re.compile(
    r"(?: ?(?:a|au|et|ou|to|and|or|x|-|\u2013) ?\d[\d .,]*)? ?(?:[%€$°]|(?:f|frs?|francs?|f?cfa|xof"
    r"|xaf|gnf|euros?|dollars?|k|mille|millions?|k?g|kilos?|[ckm]?m|metres?|[cm]?l(?!')|litres?"
    r"|[gm][ob]|w|h(?:\d\d)?|[ap]m|mi?n|minutes?|heures?|hours?|j(?!')|jours?|days?|semaines?"
    r"|weeks?|mois|months?|ans?|years?|fois|times|pieces?|unites?|items?|er|ere|e|eme|st|nd|rd|th"
    r")\b)"
)
_DATE_OR_TIME = re.compile(r"[0-3]?\d[./][01]?\d(?:[./](?:20)?\d\d)?|[0-2]?\d:[0-5]\d|\d[.,]\d\d?")
_MEASURED = re.compile(
    r"\b(?:tailles?|pointures?|sizes?|minimum|maximum|par|partir de|jusqu'au?|du|le|rue|avenue"
    r"|(?:lot|paquet|carton|pack|set)s? (?:de|of))\b\D{0,12}(?:\d\d?\D{1,4})*$"
)
_YEAR = re.compile(r"\b(?:en|depuis|in|since|\d\d?(?:er)? [a-z]+) $")
_DEBT = re.compile(
    r"\b(?:(?:me|nous) (?:devez|dois|doit)|(?:devez|dois|doit) (?:encore |toujours |deja )?\d"
    r"|dettes?|reliquat|impayee?s?|arrieres|(?:votre|ton|son|sa|ta) (?:solde|credit|ardoise)"
    r"|(?:vous|te|lui) reste\b.*\d|reste\b.*\d.*\ba (?:payer|regler)|reste a (?:payer|regler)\W*\d"
    r"|owes?|debts?|unpaid|arrears|your (?:\w+ )?balance)"
)


def leftovers(*texts: str, suspects: Collection[str] = ()) -> list[str]:
    """Return each once, as it is written. `suspects` are folded words to take for names."""
    found: list[str] = []
    for text in texts:
        found += _names(text, suspects)
        for clause in _CLAUSE_END.split(text):
            found += _numbers(clause)
            if _DEBT.search(fold(clause)):
                found.append(clause.strip(" ,;.!?"))
    return list(dict.fromkeys(" ".join(each.split()) for each in found))


def still_left(before: list[str], *edited: str) -> list[str]:
    """Return what an edit kept of earlier leftovers. What staff add is their own choice."""
    words = {word for each in before for word in tokens(each)}
    names = {word for each in before if _is_a_name(each) for word in tokens(each)}
    return [each for each in leftovers(*edited, suspects=names) if words & set(tokens(each))]


def _is_a_name(leftover: str) -> bool:
    return not (_NUMBER.search(leftover) or _DEBT.search(fold(leftover)))


def _names(text: str, suspects: Collection[str]) -> list[str]:
    spans: list[tuple[int, int]] = []
    for found in _WORD.finditer(text):
        word, (start, end) = found[0], found.span()
        parts, before = set(tokens(word)), fold(text[max(start - _CONTEXT, 0) : start])
        is_capitalised = word[0].isupper() and not (text.isupper() or _OPENS.search(before))
        is_plain = parts & NOT_PEOPLE or _BEFORE_A_THING.search(before)
        if parts & PEOPLE or parts & set(suspects) or (is_capitalised and not is_plain):
            follows = spans and text[spans[-1][1] : start] == " "
            spans.append((spans.pop()[0] if follows else start, end))
    return [text[start:end] for start, end in spans]


def _numbers(clause: str) -> Iterator[str]:
    for found in _NUMBER.finditer(clause):
        start, number = found.start(), fold(found[0])
        before = clause[max(start - _CONTEXT, 0) : start]
        figure = re.split(r"[^\d .,]", number)[0]
        after = fold(clause[start : found.end() + _CONTEXT])[len(figure) :]
        if figure and _UNIT.match(after):
            continue
        if named := _NAMED.search(before):
            yield named[0] + found[0]
        elif _SECRET.search(fold(before)) or not _is_plain(fold(before), number, after):
            yield found[0]


def _is_plain(before: str, number: str, after: str) -> bool:
    """Tell whether a number with no unit is a date, a price, a size or a count."""
    if _DATE_OR_TIME.fullmatch(number):
        return True
    if not re.fullmatch(r"[1-9]\d{0,2}(?:[ .]?\d{3}){0,2}", number):
        return False
    value = int(re.sub(r"\D", "", number))
    if value >= 100:
        return value % 25 == 0 or (1900 < value < 2100 and bool(_YEAR.search(before)))
    counted = re.match(r" ([a-z]+)", after)
    return bool(_MEASURED.search(before) or (counted and telling_words(counted[1])))
