"""A catalogue's variants, indexed by the words that name them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from teranga.domain.catalogue import Catalogue, Variant
from teranga.knowledge.local.frequencies import frequencies
from teranga.knowledge.local.lexicon import dictionary, sound, term
from teranga.knowledge.reader.words import SIZE_LEADS, Word, key_of, kind_of, unit_of, words_of

Keys = frozenset[str]
# The lists hold some misspellings, as their rarest words.
_REAL_WORD_FROM = 0.3
_LINKS = {"de", "d", "a", "en", "et", "au", "of", "and", "le", "la", "par"}


@dataclass(frozen=True)
class Label:
    """The words of one variant."""

    # Each whole way to say its name, and each of its options and categories.
    names: tuple[Keys, ...]
    others: tuple[Keys, ...]
    keys: Keys
    # The word that says what it is: "savon" in "Savon noir", "shake" in "Vanilla shake".
    heads: Keys


class Shelves:
    def __init__(self, catalogue: Catalogue, language: str) -> None:
        self.catalogue, self.language = catalogue, language
        self.categories: set[str] = set()
        # The keys of each word, and of each two words written as one: "cheeseburger", "tshirt".
        self._spelt: dict[str, str] = {}
        self._fused: dict[str, tuple[str, ...]] = {}
        self._read = cache(self._keys_of)
        self.labels = {variant.id: self._label(variant) for variant in catalogue.variants}
        holders = defaultdict(set)
        for id_, label in self.labels.items():
            for key in label.keys:
                holders[key].add(id_)
        self.holders = dict(holders)
        self.heads = {head for label in self.labels.values() for head in label.heads}
        self.order = {id_: position for position, id_ in enumerate(self.labels)}
        place_words = {word.key for place in catalogue.by_place for word in words_of(place, "fr")}
        self.known = self.holders.keys() | place_words
        self._by_term = {term(word): key for word, key in self._spelt.items()}
        self._by_sound = {sound(word): key for word, key in self._spelt.items()}
        self._sounds = list(self._by_sound)
        self.repaired = lru_cache(maxsize=4096)(self._repair)

    def _label(self, variant: Variant) -> Label:
        names = [self._read(name) for name in (variant.product, *variant.other_names)]
        groups = [self._read(name) for name in variant.categories]
        others = [*map(self._read, variant.options), *groups]
        self.categories.update(*(needed for needed, _ in groups))
        return Label(
            tuple(Keys(needed) for needed, _ in names if needed),
            tuple(Keys(needed) for needed, _ in others if needed),
            Keys().union(*(every for _, every in [*names, *others])),
            Keys(self._head(needed) for needed, _ in names if needed),
        )

    def _head(self, keys: tuple[str, ...]) -> str:
        """A size or a colour is no head: "Grand boubou" is a boubou. A bag may be one."""
        nouns = [key for key in keys if kind_of(key) not in {"size", "colour"}] or keys
        return nouns[-1 if self.language == "en" else 0]

    def _keys_of(self, text: str) -> tuple[tuple[str, ...], Keys]:
        """The keys that a customer must say to name the text whole, and all that she may."""
        words = words_of(text, self.language)
        if words[1:] and words[0].plain in SIZE_LEADS and words[1].key[:1] in {"#", "~"}:
            words = words[1:]
        aside = len(re.split(r"[(,]\s*(?!\d)", text)[0])
        every = {word.key for word in words} | {unit_of(word.plain) or "" for word in words}
        for word in words:
            if word.number is not None:  # "le 12" for 12,5 kg
                every |= {f"#{word.number:g}", f"#{int(word.number)}"}
            elif word.key and not word.kind:
                self._spelt[word.plain] = word.key
                every |= {f"#{figure}" for figure in re.findall(r"\d+", word.plain)}
        named = [w for w in words if w.number is None and w.start <= aside and not unit_of(w.plain)]
        needed = [word.key for word in named if word.key]
        for word, following in pairwise(words):
            if word.is_number and following.plain.isalpha() and following.plain not in _LINKS:
                every.add(counted := counted_key(word, following))
                needed = [counted if key == following.key else key for key in needed]
                needed += [] if counted in needed else [counted]
            elif word.plain == "sans" and following.key[:1].isalpha():
                every.add(lacking := word.plain + following.key)
                needed = [lacking if key == following.key else key for key in needed]
            elif following.key[:1].isalpha() and word.plain.isalpha():
                keys = tuple(key for key in (word.key, following.key) if key[:1].isalpha())
                self._fused[key_of(word.plain + following.plain)] = keys
        return tuple(needed), Keys(every - {""})

    def knows(self, key: str) -> bool:
        return key.partition("+")[0] in self.holders

    def synonym(self, word: str) -> str | None:
        return self._by_term.get(term(word)) if word in dictionary() else None

    def _repair(self, word: str) -> tuple[str, ...]:
        """The catalogue's keys for a word that it spells otherwise, or () if it has none."""
        if keys := self._fused.get(key_of(word)):
            return keys
        if len(word) < 3 or word in dictionary() or frequencies().of(word) >= _REAL_WORD_FROM:
            return ()
        # "lhuile", "dargent": the apostrophe is the first thing to go on a phone.
        for said in [sound(word), *([sound(word[1:])] if word[0] in "ld" else [])]:
            if len(said) > 2 and said in self._by_sound:
                return (self._by_sound[said],)
        if len(word) < 4 or not word.isalpha() or sound(word) in frequencies().by_sound:
            return ()
        said = sound(word)
        near = process.extractOne(
            said, self._sounds, scorer=OSA.distance, score_cutoff=1 + (len(said) > 7)
        )
        if near and len(said) > 4 and near[0][0] == said[0]:
            return (self._by_sound[near[0]],)
        longer = {key for spelt, key in self._spelt.items() if spelt.startswith(word)}
        return tuple(longer) if len(longer) == 1 else ()

    def holding(self, keys: Iterable[str]) -> set[str]:
        parts = (part for key in keys for part in key.split("+"))
        groups = sorted((self.holders.get(part, set()) for part in parts), key=len)
        return groups[0].intersection(*groups[1:]) if groups else set()

    def kin(self, ids: Collection[str]) -> set[str]:
        """The variants that go by the same name as these, in any size or colour."""
        names = {
            self.labels[id_].names[0]
            for id_ in ids
            if id_ in self.labels and self.labels[id_].names
        }
        words = ([key for key in name if key[0].isalpha()] or name for name in names)
        return set().union(*map(self.holding, words), (id_ for id_ in ids if id_ in self.labels))

    def shared_keys(self, ids: Collection[str]) -> list[str]:
        """The keys that all these variants have, those of their names first."""
        labels = [self.labels[id_] for id_ in ids if id_ in self.labels]
        shared = Keys.intersection(*(label.keys for label in labels)) if labels else Keys()
        return sorted(shared, key=lambda key: (not key[0].isalpha(), len(self.holders[key]), key))


def counted_key(number: Word, word: Word) -> str:
    """The key of a number that belongs to a name: "2 feux", "7 up"."""
    return f"@{number.number:g} {key_of(word.plain)}"
