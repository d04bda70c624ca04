"""Reads delivery fees into zones, from a table, from typed lines or from sentences."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from teranga.domain.catalogue import Zone
from teranga.domain.money import FIGURE, SIGN, Currency
from teranga.domain.text import fold
from teranga.knowledge.passages import Passage
from teranga.knowledge.reading import terms
from teranga.knowledge.reading.findings import Notice, Source
from teranga.knowledge.reading.sheet import Sheet, is_private

DELIVERY = re.compile(r"\b(livraisons?|expeditions?|delivery|shipping|transport)\b")
FREE = re.compile(r"\W*(gratuite?s?|offerte?|free)\W*")
_OPTIONAL = re.compile(r"express|urgen|rapide|nuit|supplement")
_NOT_SERVED = re.compile(r"\b(pas de livr|non (livr|desserv)|ne livr|no deliv|not deliv|^non$)")


_NAME = r"(?:[A-ZÀ-Ý][\w'’-]*|\d{1,3}\b(?![ .]?\d))"
_PLACE = rf"(?=[A-ZÀ-Ý]){_NAME}(?: (?:d[eu] |d['’])?{_NAME})*"
_PLACES = rf"(?P<places>{_PLACE}(?:(?:, | et | ou | ?/ ?)(?:à |aux? |l[ea] |les )?{_PLACE})*)"
_FEE = rf"(?P<fee>{FIGURE} ?(?i:{SIGN})\b)"
_IN_SENTENCES = (
    re.compile(rf"{_PLACES},? ?(?::|=|→|c['’]est|à| [-–] ) ?{_FEE}"),
    re.compile(rf"{_FEE} (?:pour|à|aux?|sur|vers|dans|to|in|for) (?:l[ea] |les )?{_PLACES}"),
)


def is_a_title(titles: Sequence[str]) -> bool:
    """Whether the lines under these titles are fees. A higher title must be of nothing else."""
    is_plain = r"(frais|zones?|tarifs?|prix)?( de| des)? ?(livraisons?|delivery)( (?!et |and ).*)?"
    return any(DELIVERY.search(fold(title)) for title in titles[-1:]) or any(
        re.fullmatch(is_plain, fold(title)) for title in titles[-2:]
    )


def from_line(
    source: Source, name: str, offers: list[tuple[str, int]], titles: Sequence[str]
) -> Iterator[Zone]:
    lead = r"(?i)^(frais de )?(livraison|delivery)( (à|a|sur|vers|to))?\b"
    group, _, aside = "".join(titles[-1:]).partition("(")
    places = places_in(re.sub(lead, "", name))
    if all(len(place.split()) <= 5 for place in places):
        for label, fee in offers if places else ():
            delay = (label or aside).strip("() ,.-")
            yield Zone(places, fee, delay, group.strip(), source=source.name, cell=name)


def from_sentences(passage: Passage, currency: Currency) -> list[Zone]:
    """Read "Mermoz, Fann : 1 000 F. Yoff : 2 000 F", if it accounts for every amount said."""
    title = fold(f"{passage.question or passage.heading} {passage.text[:80]}")
    sentences = re.split(r"(?<=[.!?;])\s+|\n", passage.text[:3000])
    text = "\n".join(line for line in sentences if not terms.states_one(f"livraison {line}"))
    for form in _IN_SENTENCES if re.search(r"livr|deliver|exped", title) else ():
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
    return tuple(name for name in bare if any(map(str.isalpha, name)))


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
            yield Notice(sheet.source.name, cell, "this is not one amount, so a person quotes it")
        name = next((row.cells[n] for n in columns if n != listed and row.cells[n]), group)
        delay = sheet.value(row, "delay")
        for place in sheet.places("delay")[:1] if delay.isdecimal() else ():
            delay = " ".join([delay, *re.findall(r"\((.+)\)", header[place])])
        others = [n for n in sheet.places("price")[1:] if row.cells[n]]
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
