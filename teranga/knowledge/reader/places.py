"""Finds the delivery places that a sentence names."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from teranga.domain.catalogue import Catalogue
from teranga.domain.text import fold
from teranga.knowledge.local.frequencies import frequencies
from teranga.knowledge.local.lexicon import sound
from teranga.knowledge.reader.words import Word, words_of

_LONGEST_NAME = 4
_CLOSE_ENOUGH = 84
_EVERYDAY = 0.4


@dataclass(frozen=True)
class Named:
    place: str
    # The positions of its words in the sentence.
    span: range


class Places:
    def __init__(self, catalogue: Catalogue) -> None:
        self._by_sound: dict[str, str] = {}
        parts: dict[str, list[str]] = defaultdict(list)
        for place in catalogue.by_place:
            words = [word for word in words_of(place, "fr") if word.plain.isalnum()]
            self._by_sound.setdefault(_said(words), place)
            for word in words if len(words) > 1 else ():
                is_rare = frequencies().of(word.plain) < _EVERYDAY
                if len(word.plain) > 4 and word.key and (is_rare or word is words[0]):
                    parts[_said([word])].append(place)
        # "Parcelles" is enough for Parcelles Assainies, unless it could be a place at another fee.
        self._by_part = {
            said: places[0]
            for said, places in parts.items()
            if len({catalogue.by_place[place].fee for place in places}) == 1
        }
        self._sounds = list(self._by_sound)

    def find(self, words: Sequence[Word], *, expected: bool) -> list[Named]:
        """The longest names first. Unless a place is `expected`, a part of one must follow "à"."""
        found: list[Named] = []
        for length in range(_LONGEST_NAME, 0, -1) if self._sounds else ():
            for start in range(len(words) - length + 1):
                span = range(start, start + length)
                run = [words[position] for position in span]
                is_free = not any(set(span) & set(other.span) for other in found)
                led = expected or not start or words[start - 1].plain in LEADS
                if (
                    is_free
                    and (length > 1 or run[0].key or led)
                    and (place := self._match(run, led=led))
                ):
                    found.append(Named(place, span))
        return sorted(found, key=lambda named: named.span.start)

    def _match(self, run: list[Word], *, led: bool) -> str | None:
        if not all(word.plain.isalnum() for word in run):
            return None
        said, is_rare = _said(run), frequencies().of(run[0].plain) < _EVERYDAY
        if place := self._by_sound.get(said):
            is_spelt_so = len(run) > 1 or _said(words_of(place, "fr"), exact=True) == run[0].plain
            return place if is_spelt_so or is_rare else None
        if not run[0].key and len(run) == 1:
            return None
        if len(run) == 1 and (led or is_rare) and said in self._by_part and run[0].key[0] != "~":
            return self._by_part[said]
        if len(run) == 1 and led and is_rare and len(run[0].plain) > 2:  # "Yop" for Yopougon
            longer = {p for p in self._by_sound.values() if fold(p).startswith(run[0].plain)}
            if len(longer) == 1:
                return longer.pop()
        if len(said) < 5 or len(run) > 2 or not led or not all(w.key[:1].isalpha() for w in run):
            return None
        near = process.extractOne(said, self._sounds, scorer=fuzz.ratio, score_cutoff=_CLOSE_ENOUGH)
        is_whole = near and abs(len(near[0]) - len(said)) < 2 and near[0][-1].isalpha()
        return self._by_sound[near[0]] if near and is_whole and (is_rare or len(run) > 1) else None


LEADS = {"a", "au", "aux", "sur", "vers", "pour", "livraison", "quartier", "to", "in", "at", "ci"}


def _said(words: Sequence[Word], *, exact: bool = False) -> str:
    """How a name sounds, without its spaces: "Patte d'Oie" and "pate doie" are alike."""
    joined = "".join(word.key[1:] if word.is_number else word.plain for word in words)
    return joined if exact or len(joined) < 4 else sound(joined)
