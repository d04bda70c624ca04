"""Reads delivery fees into zones, from a table, from typed lines or from sentences."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from teranga.domain.catalogue import Zone
from teranga.domain.money import FIGURE, PRICED, SIGN, Currency
from teranga.domain.text import fold
from teranga.knowledge.causes import Cause
from teranga.knowledge.passages import Passage
from teranga.knowledge.reading import terms
from teranga.knowledge.reading.findings import Notice, Source
from teranga.knowledge.reading.sheet import Sheet, is_private

DELIVERY = re.compile(r"\b(livraisons?|expeditions?|delivery|shipping|transport)\b")
FREE = re.compile(r"\W*(gratuite?s?|offerte?|free)\W*")
_OPTIONAL = re.compile(r"express|urgen|rapide|nuit|supplement")
_NOT_SERVED = re.compile(r"\b(pas de livr|non (livr|desserv)|ne livr|no deliv|not deliv|^non$)")


_ONLY_FEES = re.compile(
    r"\W*((frais|zones?|tarifs?|prix)( de| des)? )?(livraisons?|delivery|zones$)\b"
    r"(?!.*\b(et|and) (\w+ )?(prix|tarifs?|produits|articles|catalogue|menu|prices))"
)
_FREE_AT_AN_END = re.compile(r"(?i)(?<=[:=→]) ?(gratuite?|offerte?|free)\W*$")
_ZONE = re.compile(r"(?i)(?<![\w,] )\bzone [\da-e]\b(?= ?(?:[:(=→–-]|$))")
_LEAD = re.compile(
    r"(?i)^\W*((frais de )?(livr(aison|ons|e|ée?s?)|delivery)\b)? ?((à|a|sur|vers|pour|to) )?\W*"
)
_DELAY = re.compile(
    r"\d ?(h|min|mn)(\b|\d)|\b(jours?|heures?|journee|lendemain|semaines?|days?|hours?)\b"
)
_NO_PLACE = re.compile(
    r"\b(retrait|supplement|express|minimum|frais|est|sont|coute|etage|installation|autres?|nous|vous)\b"
)
_NAME = rf"(?:[A-ZÀ-Ý][\w'’-]*|\d{{1,4}}\b(?![ .]?\d| ?(?i:{SIGN})\b))"
_PLACE = rf"(?=[A-ZÀ-Ý]){_NAME}(?: (?:d[eu] |d['’])?{_NAME})*"
_PLACES = rf"(?P<places>{_PLACE}(?:(?:, | et | ou | ?/ ?)(?:à |aux? |l[ea] |les )?{_PLACE})*)"
_FEE = rf"(?P<fee>{FIGURE} ?(?i:{SIGN})\b)"
_IN_SENTENCES = (
    re.compile(rf"{_PLACES},? ?(?::|=|→|c['’]est|à| [-–] ) ?{_FEE}"),
    re.compile(rf"{_FEE} (?:pour|à|aux?|sur|vers|dans|to|in|for) (?:l[ea] |les )?{_PLACES}"),
)


def are_under(source: Source, titles: Sequence[str]) -> bool:
    """Whether the lines under these titles are fees, going by the file's name too."""
    higher = (PurePath(source.name).stem.replace("_", " "), *titles)
    return any(DELIVERY.search(fold(title)) for title in titles[-1:]) or any(
        _ONLY_FEES.match(fold(title)) for title in higher
    )


def from_lines(source: Source, lines: list[str], title: str) -> tuple[list[Zone], list[str]]:
    """Read places before their fee, after it, or on the lines below it. Return the other lines."""
    zones, rest = [], []
    above = next((fee for _, fee in source.currency.prices_in(title) if fee), None)
    group, _, aside = title.partition("(")
    for line in lines:
        prices = source.currency.prices_in(line) if len(line) < 600 else []
        free = _FREE_AT_AN_END.search(line)
        if not PRICED.search(fold(line)) and (free or above or prices[1:]):  # "ACI 2000" is a place
            prices = [] if free or above else prices[-1:]
        written, fee = prices[0] if prices else (free, 0 if free else above)
        sides = [line[: written.start()], line[written.end() :]] if written else [line]
        label = _ZONE.search(line)
        places, delay = _places_among([_ZONE.sub("", side) for side in sides])
        if prices[1:] or terms.states_one(f"{title} {line}") or fee is None or places is None:
            rest.append(line)
        elif places:
            delay = delay or ("" if above else aside.strip(") "))
            name = label[0] if label else group.strip()
            zones.append(Zone(places, fee, delay, name, source=source.name, cell=places[0]))
        else:
            above, group = fee, label[0] if label else group
            rest.append(line)
    return zones, rest


def _places_among(sides: list[str]) -> tuple[tuple[str, ...] | None, str]:
    """The places and the delay in what stands around a fee. None, if it is a sentence."""
    parts = [part for side in sides for part in places_in(re.sub(r"[:=→*•]|[.…_]{2,}", ",", side))]
    parts = [_LEAD.sub("", part).strip() for part in parts]
    delays = [part for part in parts if _DELAY.search(fold(part))]
    places = [part for part in parts if part and part not in delays]
    if any(map(str.isupper, "".join(place[0] for place in places))):
        delays, places = (
            [*delays, *filter(str.islower, places)],
            [p for p in places if not p.islower()],
        )
    is_a_sentence = any(len(place.split()) > 4 or _NO_PLACE.search(fold(place)) for place in places)
    return None if is_a_sentence else tuple(places), ", ".join(delays)


def from_sentences(passage: Passage, currency: Currency) -> list[Zone]:
    """Read "Mermoz, Fann : 1 000 F. Yoff : 2 000 F", if it accounts for every amount said."""
    title = fold(f"{passage.question or passage.heading} {passage.text[:80]}")
    if not re.search(r"livr|deliver|exped", title):
        return []
    sentences = re.split(r"(?<=[.!?;])\s+|\n", passage.text[:3000])
    text = "\n".join(line for line in sentences if not terms.states_one(f"livraison {line}"))
    for form in _IN_SENTENCES:
        found = list(form.finditer(text))
        if 1 < len(found) == len(currency.amounts_in(text)):
            fees = [(places_in(each["places"]), currency.parse(each["fee"])) for each in found]
            return [Zone(at, fee, source=passage.source, cell=at[0]) for at, fee in fees]
    return []


def is_about_delivery(sheet: Sheet) -> bool:
    if "place" in sheet.roles:
        return "name" not in sheet.roles or sheet.places("name") > sheet.places("place")
    return bool(DELIVERY.match(fold(sheet.name))) and "name" in sheet.roles


def places_in(cell: str) -> tuple[str, ...]:
    """ "Dakar (Plateau, Fann)" names three places."""
    names = re.split(r"[,;()\n]|/| - | et | ou | and | & ", cell)
    bare = (re.sub(r"^(à|aux?|l[ea]|les) ", "", name.strip(" .…")) for name in names)
    # A lone letter names a zone, and "c" is also how "c'est" is typed.
    return tuple(name for name in bare if len(name) > 1 and any(map(str.isalpha, name)))


def read(sheet: Sheet) -> Iterator[Zone | Notice]:
    # Of "Zone" and "Quartiers", the one with more names lists the places.
    columns, rows = sheet.places("place") or sheet.places("name"), sheet.table.rows
    listed = max(columns, key=lambda n: len({p for row in rows for p in places_in(row.cells[n])}))
    fee_at, header, group = sheet.places("price")[0], sheet.table.header, ""
    wider = [n for n in columns if n != listed and not re.match("zone", fold(header[n]))]
    fees_of: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for n in wider:
            fees_of[row.cells[n]].add(row.cells[fee_at])
    for row in rows:
        if len(row.filled) == 1:
            group = group if sheet.is_remark(row) else row.filled[0]
            continue
        # A district is a place too, where all its quarters have one fee.
        districts = [row.cells[n] for n in wider if len(fees_of[row.cells[n]]) == 1]
        named = places_in(",".join([*districts, row.cells[listed]]))
        if not (places := tuple(dict.fromkeys(named))):
            continue
        written, cell = row.cells[fee_at], sheet.cell(row, fee_at)
        fee = 0 if FREE.fullmatch(fold(written)) else sheet.source.currency.parse(written)
        served = not any(_NOT_SERVED.search(fold(text)) for text in row.filled)
        if fee is None and served:
            yield Notice(sheet.source.name, cell, Cause("unclear_fee"))
        name = next((row.cells[n] for n in columns if n != listed and row.cells[n]), group)
        delay = sheet.value(row, "delay")
        for place in sheet.places("delay")[:1] if delay.isdecimal() else ():
            delay = " ".join([delay, *re.findall(r"\((.+)\)", header[place])])
        others = [n for n in sheet.places("price", "wholesale") if n != fee_at and row.cells[n]]
        # Which of several fees applies is for a person to say, unless the others are optional.
        is_open = any(not _OPTIONAL.search(fold(header[n])) for n in others)
        shown = [*[fee_at] * is_open, *others, *sheet.places("detail", "note")]
        facts = [f"{header[n].lower()} : {row.cells[n]}" for n in shown if row.cells[n]]
        yield Zone(
            places,
            None if is_open else fee,
            delay,
            name,
            served,
            facts=tuple(fact for fact in facts if not is_private(fact)),
            source=sheet.source.name,
            cell=cell,
        )
