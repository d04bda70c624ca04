"""Repairs a misspelt word, against the words of the shop's files first."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from rapidfuzz import fuzz, process

from teranga.domain.text import fold
from teranga.knowledge.local.frequencies import frequencies
from teranga.knowledge.local.lexicon import content_words, dictionary, sound, term

_LETTERS = re.compile(r"[^\W\d_]{3,}")
_CLOSE_ENOUGH = 83
# The lists hold some misspellings, as their rarest words.
_REAL_WORD_FROM = 0.27


@cache
def _dictionary_sounds() -> dict[str, str]:
    return {sound(word): proper for word, proper in reversed(dictionary().items())}


class Speller:
    def __init__(self, texts: Iterable[str]) -> None:
        words = {fold(word): word for text in texts for word in _LETTERS.findall(text)}
        words = {word: proper for word, proper in words.items() if content_words(proper)}
        self._words = set(words)
        self._terms = {term(word) for word in words}
        self._by_sound = {sound(word): proper for word, proper in words.items()}
        self._sounds = list(self._by_sound)
        self._frequencies = frequencies()
        # A message is read whole and by parts, and customers use the same words.
        self._repaired = lru_cache(maxsize=2048)(self._repair_word)

    def repair(self, text: str) -> str:
        return _LETTERS.sub(lambda match: self._repaired(match[0]), text)

    def _repair_word(self, typed: str) -> str:
        word = fold(typed)
        if word in self._words or word in dictionary() or not content_words(typed):
            return typed
        if self._frequencies.of(word) >= _REAL_WORD_FROM:
            return typed
        # "lhuile", "dargent", "jcommande": the apostrophe is the first thing to go on a phone.
        sounds = [sound(word), sound(word[1:])] if word[0] in "ldj" else [sound(word)]
        for known in (self._by_sound, _dictionary_sounds(), self._frequencies.by_sound):
            for said in sounds:
                if len(said) > 2 and said in known:
                    return known[said]
        if len(sounds[0]) < 5 or term(word) in self._terms:
            return typed
        near = process.extractOne(
            sounds[0], self._sounds, scorer=fuzz.ratio, score_cutoff=_CLOSE_ENOUGH
        )
        return self._by_sound[near[0]] if near else typed
