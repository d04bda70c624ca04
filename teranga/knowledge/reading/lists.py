"""Reads a price list that is typed as lines: "Riz 25 kg : 14 500 F"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from teranga.domain.catalogue import Variant, Zone
from teranga.domain.money import FIGURE, PRICED, SIGN
from teranga.domain.text import fold
from teranga.knowledge.reading import fees, terms
from teranga.knowledge.reading.columns import PACKAGING, is_sold_out
from teranga.knowledge.reading.findings import Source
from teranga.knowledge.reading.prices import is_a_tier_of, tiers_in
from teranga.knowledge.reading.sheet import categories_in, is_private

_LINE = re.compile(
    r"\W*(?:\d\d?[.)] )?(?P<name>\w.{0,70}?) *(?::|=|→|👉|➡|\.{2,}|…+|_{2,}| [-–—]+>? )"
    r"\W*?(?P<rest>[^\d]*\d.*)"
)
_BARE_LINE = re.compile(
    rf"(?i)\W*(?P<name>\w.{{0,60}}?) (?:à )?(?P<rest>{FIGURE} ?(?:{SIGN})(?![\w'’])"
    rf"(?: ?(?:/|l[ea] |l['’]|par |\(|, ).*|\W*))"
)
# A name of these words alone is a size of the product that the title names.
_A_SIZE = re.compile(
    rf"(?:\b(?:{PACKAGING}|prix|au|du|le|la|les|l|de|en|pour|par|x|petite?|moyen|moyenne|grande?|demie?|quart"
    r"|entier|entiere|taille|format|modele|personne|pers|pot|sachet|barquette|tas|small|medium|large"
    r"|[gp]m|x*[sml]|k?g|[cm]l|[cm]m|go|pouce|place)s?\b|\d+(?:k?g|[cm]?l|go)?|\W)+"
)
_AN_ANSWER = re.compile(r"\W*(oui|non|nous|on|il|vous|c'est|yes|no|we)\b(?!\.| ?\d)")
_ASIDE = re.compile(r"\((.*?)\)")


def read(
    source: Source, lines: list[str], titles: Sequence[str]
) -> tuple[Sequence[Variant | Zone], list[str]]:
    """Return what is priced, and the other lines. `titles` are those above, the nearest last."""
    if fees.are_under(source, titles):
        return fees.from_lines(source, lines, "".join(titles[-1:]))
    found = [list(_items(source, line, titles)) for line in lines]
    priced = [line for line, items in zip(lines, found, strict=True) if items]
    is_a_list = len(priced) > 2 or (2 * len(priced) > len(lines) and PRICED.search(fold(priced[0])))
    if not is_a_list:
        return [], lines
    others = [line for line, items in zip(lines, found, strict=True) if not items]
    return [item for items in found for item in items], others


def _items(source: Source, line: str, titles: Sequence[str]) -> Iterator[Variant | Zone]:
    if len(line) > 250 or _AN_ANSWER.match(fold(line)):
        return
    tiers, line = tiers_in(line, source.currency)
    found = _LINE.fullmatch(line) or _BARE_LINE.fullmatch(line)
    if not found or terms.states_one(" ".join([*titles[-1:], line])):
        return
    name = found["name"].strip(" *_")
    if fees.DELIVERY.search(fold(name)):
        yield from fees.from_lines(source, [line], "")[0]
        return
    offers = _offers(source, re.split(r", (?=\D|\d+\b\D)| / | ; | \| | [-–] | ou ", found["rest"]))
    is_a_sentence = any(
        len(_ASIDE.sub("", label).split()) > 4 or re.match(r"\d\d \d|a partir|des ", fold(label))
        for label, _ in offers
    )
    if len(name.split()) <= 9 and not is_a_sentence:
        for label, price in offers:
            own = tuple(tier for tier in tiers if is_a_tier_of(price, tier[1]))
            yield replace(_variant(source, name, label, price, titles), tiers=own)


def _offers(source: Source, parts: list[str]) -> list[tuple[str, int]]:
    """Each part's price, with the words around it. None, if a part has two."""
    offers: list[tuple[str, int]] = []
    for part in parts:
        amounts = source.currency.prices_in(part)
        if offers and not amounts:  # "7 500 F (terminé, en rupture)"
            offers[-1] = f"{offers[-1][0]}, {part}", offers[-1][1]
            continue
        if len(amounts) != 1:
            return []
        [(written, price)] = amounts
        offers.append((f"{part[: written.start()]} {part[written.end() :]}".strip(), price))
    return offers


def _variant(source: Source, name: str, label: str, price: int, titles: Sequence[str]) -> Variant:
    around = " ".join([*titles[-1:], label])
    facts = [fact for fact in _ASIDE.findall(around) if not is_sold_out(fact)]
    label = re.sub(r"^/ ?", "le ", _ASIDE.sub("", label).strip(" :"))
    label = " ".join(re.findall(r"\w[\w'’,./-]*", label)).strip(",.-/")
    options: tuple[str, ...] = (label,) if label and not is_sold_out(label) else ()
    if facts and _A_SIZE.fullmatch(fold(facts[-1])) and not options:
        options = (re.sub(r"(?i)^prix ", "", facts.pop()),)
    titles, cell = [_ASIDE.sub("", title).strip() for title in titles], name
    is_out = any(is_sold_out(text) for text in (around, *_ASIDE.findall(name)))
    name = _ASIDE.sub(lambda aside: "" if is_sold_out(aside[0]) else aside[0], name)
    if titles and _A_SIZE.fullmatch(fold(name)):
        size = name[:1].lower() + name[1:] if name[1:2].islower() else name
        *titles, name = titles
        name, options = name.capitalize() if name.isupper() else name, (size, *options)
    return Variant(
        name.strip(),
        options,
        price,
        available=not is_out,
        categories=categories_in(titles[-2:]),
        facts=tuple(fact for fact in facts if not is_private(fact)),
        source=source.name,
        cell=cell,
    )
