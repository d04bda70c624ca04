"""How common a word is in everyday French and English, from pyspellchecker's lists."""

import math
from functools import cache, lru_cache
from zlib import crc32

import numpy as np
from spellchecker import SpellChecker

from teranga.domain.text import fold
from teranga.knowledge.local.lexicon import sound

_SOUNDED_WORDS = 8000


class Frequencies:
    """Keeps hashes only: the lists themselves would take 30 MB in every worker."""

    def __init__(self) -> None:
        hashes, logs = [], []
        self.by_sound: dict[str, str] = {}
        for language in ("fr", "en"):
            counts = SpellChecker(language=language).word_frequency.dictionary
            most = math.log(max(counts.values()))
            hashes.append(np.fromiter((_hash(fold(word)) for word in counts), np.uint32))
            logs.append(np.log(np.fromiter(counts.values(), np.float32)) / most)
            if language == "fr":
                commonest = sorted(counts, key=counts.__getitem__)[-_SOUNDED_WORDS:]
                self.by_sound = {sound(fold(word)): word for word in commonest if word.isalpha()}
        self.of = lru_cache(maxsize=4096)(self._look_up)
        order = np.lexsort((-np.concatenate(logs), np.concatenate(hashes)))
        self._hashes, self._logs = np.concatenate(hashes)[order], np.concatenate(logs)[order]

    def _look_up(self, word: str) -> float:
        """From 0, for a folded word that neither language has, to 1 for the commonest."""
        wanted = np.uint32(_hash(word))
        position = min(int(np.searchsorted(self._hashes, wanted)), len(self._hashes) - 1)
        return float(self._logs[position]) if self._hashes[position] == wanted else 0


def _hash(word: str) -> int:
    return crc32(word.encode())


@cache
def frequencies() -> Frequencies:
    return Frequencies()
