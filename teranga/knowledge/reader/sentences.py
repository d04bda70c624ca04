"""Cuts a message into sentences, and marks in each the cues, the places and the products' words."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice

from teranga.domain.basket import Talk
from teranga.domain.text import tokens
from teranga.knowledge.local.lexicon import standardise
from teranga.knowledge.patterns import patterns
from teranga.knowledge.reader.places import LEADS, Named, Places
from teranga.knowledge.reader.shelves import Shelves, counted_key
from teranga.knowledge.reader.words import SIZE_LEADS, Word, key_of, unit_of, words_of

_CUES = patterns("cues", r"(?<!\w)(?:{})(?!\w)")
# A word of these may be a product's all the same: "carte de visite", "menu enfant".
_YIELDING = {
    "list",
    "delay",
    "yes",
    "address",
    "filler",
    "more",
    "with",
    "pick_up",
    "change",
    "alarm",
}
# These mark a word without explaining it.
_LEFT = {"other", "how", "address", "alarm", "herself"}
_ASKING = re.compile(
    r"\b(est ce que?|comment|pourquoi|quel(le)?s?|quand|ou (est|se|etes|sont)|c est quoi|peut on"
    r"|(etes|trouvez|situee?s?) ou|puis je|possible|combien"
    r"|^(what|where|when|how|why|which|do|does|is|are))\b"
)


@dataclass
class Sentence:
    text: str
    words: list[Word]
    is_question: bool
    # For each word that is explained, what explains it: a cue's name, "place" or "product".
    marks: dict[int, str] = field(default_factory=dict)
    places: list[Named] = field(default_factory=list)

    def has(self, *cues: str) -> bool:
        return any(mark in cues for mark in self.marks.values())

    def at(self, *cues: str) -> list[int]:
        return sorted(position for position, mark in self.marks.items() if mark in cues)

    def has_before(self, position: int, *cues: str) -> bool:
        return any(other < position for other in self.at(*cues))

    def says(self, *plains: str) -> bool:
        return any(word.plain in plains for word in self.words)

    def plain(self, position: int) -> str:
        return self.words[position].plain if 0 <= position < len(self.words) else ""

    def key(self, position: int) -> str:
        return self.words[position].key if 0 <= position < len(self.words) else ""

    def between(self, one: int, other: int) -> set[str]:
        return {self.plain(position) for position in range(one + 1, other)}

    def typed(self, first: int, last: int) -> str:
        return self.text[self.words[first].start : self.words[last].end].strip(" ,.;!?")

    def left(self) -> list[int]:
        """The positions of the words that say something, and that nothing explains."""
        return [
            position
            for position, word in enumerate(self.words)
            if self.marks.get(position, "other") in _LEFT
            and word.key
            and not word.is_number
            and len(word.plain) > 1
        ]


def sentences_of(
    message: str, language: str, shelves: Shelves, places: Places, talk: Talk
) -> Iterator[Sentence]:
    wants_place = talk.asks in {"place", "address"} or talk.topic == "delivery"
    for text in _clauses(message):
        words = _with_known_keys(words_of(text, language, shelves.known), shelves)
        if not any(word.plain.isalnum() or word.key for word in words):
            continue
        said = " ".join(word.plain for word in words)
        sentence = Sentence(text, words, "?" in text or bool(_ASKING.search(said)))
        _mark_places(
            sentence, shelves, places.find(words, expected=wants_place), wanted=wants_place
        )
        _respell(sentence, shelves)
        _mark_cues(sentence, said, shelves)
        _mark_total(sentence, shelves, is_a_choice=talk.asks in {None, "variant", "product"})
        _translate(sentence, shelves)
        yield sentence


def _clauses(message: str) -> Iterator[str]:
    """Each sentence, in two if it joins two questions: "le prix du riz et vous ouvrez quand ?"."""
    for text in re.split(r"(?<=[?!\n])(?![?!])|(?<=[^\W\d]{2}\.) ", message):
        for joint in islice(re.finditer(r"(?i)\b(et|and|te) ", text), 4):
            sides = text[: joint.start()], text[joint.start() :]
            said = [" ".join(tokens(standardise(side))) for side in sides]
            asks = [_CUES["price"].search(side) or _ASKING.search(side) for side in said]
            if (
                asks[0]
                and (asks[1] or re.search(r"\b(vous|il|elle)\b.*", said[1]))
                and len(said[1].split()) > 2
            ):
                yield from sides
                break
        else:
            yield text


def _with_known_keys(words: list[Word], shelves: Shelves) -> list[Word]:
    """Join what the catalogue writes as one: "2 feux", "seven up", "contre plaqué"."""
    joined: list[Word] = []
    for position, word in enumerate(words):
        before, key = joined[-1] if joined else None, ""
        if before and before.is_number and before.plain not in {"a", "an"}:
            key = counted_key(before, word)
            neighbours = [*joined[-2:-1], *words[position + 1 : position + 2]]
            if word.plain in {"personnes", "pers", "invites"} and key not in shelves.holders:
                parts = counted_key(before, replace(word, plain="parts"))
                is_cut = any(shelves.holding([parts, w.key]) for w in words if not w.is_number)
                key = parts if is_cut else key
            is_named = any(shelves.holding([key, other.key]) for other in neighbours)
            # "2 bols" may be two of a product, and "3x coca" three of another.
            key = "" if (word.key in shelves.heads or word.plain == "x") and not is_named else key
        elif before and before.plain == "sans":
            key = before.plain + word.key
        elif before and len(before.plain) > 2 < len(word.plain) and word.key not in shelves.holders:
            key = key_of(before.plain + word.plain)
        if before and key in shelves.holders:
            joined[-1] = Word(f"{before.plain} {word.plain}", key, before.start, word.end)
        elif (
            before
            and before.plain in {"le", "au", "du", "par", "per"}
            and (unit := unit_of(word.plain))
        ):
            joined.append(replace(word, key=unit, number=1))  # "et le kilo ?"
        else:
            joined.append(word)
    return joined


def _mark_places(sentence: Sentence, shelves: Shelves, found: list[Named], *, wanted: bool) -> None:
    for named in found:
        keys = [sentence.key(position) for position in named.span]
        around = [sentence.key(named.span.start - 1), sentence.key(named.span.stop)]
        is_led = sentence.plain(named.span.start - 1) in LEADS
        # Touba is a town and a coffee.
        is_a_product = any(shelves.holding([*keys, key]) for key in around) or (
            shelves.holding(filter(None, keys)) and not (wanted or is_led)
        )
        if not is_a_product:
            is_refused = sentence.between(named.span.start - 3, named.span.start) & {
                "pas",
                "plus",
                "lieu",
            }
            sentence.places += [] if is_refused and named is not found[-1] else [named]
            sentence.marks |= dict.fromkeys(named.span, "place")


def _unknown(sentence: Sentence, shelves: Shelves) -> dict[int, Word]:
    return {
        position: word
        for position, word in enumerate(sentence.words)
        if word.key[:1].isalpha() and not shelves.knows(word.key) and position not in sentence.marks
    }


def _respell(sentence: Sentence, shelves: Shelves) -> None:
    for position, word in _unknown(sentence, shelves).items():
        if keys := shelves.repaired(word.plain):
            sentence.words[position] = replace(word, key="+".join(keys))


def _translate(sentence: Sentence, shelves: Shelves) -> None:
    """Take a synonym for the catalogue's word. Beside a burger, "lettuce" is no salad."""
    named = [key for word in sentence.words for key in word.key.split("+") if key in shelves.heads]
    for position, word in _unknown(sentence, shelves).items():
        key = shelves.synonym(word.plain)
        is_counted = position > 0 and sentence.words[position - 1].plain.isdecimal()
        if key and (not named or is_counted or any(shelves.holding([key, head]) for head in named)):
            sentence.words[position] = replace(word, key=key)


def _mark_cues(sentence: Sentence, said: str, shelves: Shelves) -> None:
    starts = [0, *accumulate(len(word.plain) + 1 for word in sentence.words)]
    for name, cue in _CUES.items():
        for found in cue.finditer(said):
            span = range(
                bisect_right(starts, found.start()) - 1, bisect_right(starts, found.end() - 1)
            )
            free = [position for position in span if position not in sentence.marks]
            if name in _YIELDING and any(
                _names_a_product(sentence, p, name, shelves) for p in span
            ):
                continue
            if len(free) == len(span) or (name == "buy" and span[-1] in free):
                sentence.marks |= dict.fromkeys(free, name)


def _mark_total(sentence: Sentence, shelves: Shelves, *, is_a_choice: bool) -> None:
    """Total is also a brand, which she may be choosing."""
    for position, word in enumerate(sentence.words):
        if word.plain == "total" and position not in sentence.marks:
            is_a_brand = is_a_choice and word.key in shelves.holders
            if not (is_a_brand or _has_a_companion(sentence, position, shelves)):
                sentence.marks[position] = "total"


def _names_a_product(sentence: Sentence, position: int, cue: str, shelves: Shelves) -> bool:
    word, sides = sentence.words[position], [sentence.key(position + n) for n in (-1, 1)]
    if cue == "with" and shelves.language != "en" and all(sides):  # "mortier avec pilon"
        return bool(shelves.holding(sides))
    if word.kind or word.is_number:
        return word.kind is not None and (word.key in shelves.holders or word.key[0] == "=")
    if word.plain in SIZE_LEADS and sentence.key(position + 1)[:1] in {"~", "#"}:
        return False
    return _has_a_companion(sentence, position, shelves) or (
        word.key in shelves.heads and cue != "list"
    )


def _has_a_companion(sentence: Sentence, position: int, shelves: Shelves) -> bool:
    """Whether a word close by belongs to the same product."""
    near = (sentence.key(other) for other in range(position - 2, position + 3) if other != position)
    return any(shelves.holding([sentence.key(position), key]) for key in near if key)
