"""Boils pyspellchecker's French and English word counts down to the table that ships."""

import math
from pathlib import Path

import numpy as np
from spellchecker import SpellChecker

from teranga.domain.text import fold
from teranga.knowledge.local.frequencies import LEVELS, hashed
from teranga.knowledge.local.lexicon import sound

SOUNDED_WORDS = 8000


def save_words(path: Path) -> None:
    french, english = (
        SpellChecker(language=code).word_frequency.dictionary for code in ("fr", "en")
    )
    levels: dict[int, int] = {}
    for counts in (french, english):
        most = math.log(max(counts.values()))
        for word, count in counts.items():
            key = hashed(fold(word))
            levels[key] = max(levels.get(key, 0), round(LEVELS * math.log(count) / most))
    commonest = sorted(french, key=french.__getitem__)[-SOUNDED_WORDS:]
    by_sound = {sound(fold(word)): word for word in commonest if word.isalpha()}
    hashes = sorted(levels)
    np.savez_compressed(
        path,
        hashes=np.array(hashes, np.uint32),
        levels=np.array([levels[key] for key in hashes], np.uint8),
        sounds=list(by_sound),
        words=list(by_sound.values()),
    )
