"""How common a word is in everyday French and English. `make train` writes the table."""

from functools import cache, lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np

WORDS_PATH = Path(__file__).parent / "weights" / "words.npz"
LEVELS = 255


class Frequencies:
    """Holds hashes only: the words themselves would take 30 MB in every worker."""

    def __init__(self) -> None:
        with np.load(WORDS_PATH) as saved:
            self._hashes, self._levels = saved["hashes"], saved["levels"]
            self.by_sound: dict[str, str] = dict(
                zip(saved["sounds"].tolist(), saved["words"].tolist(), strict=True)
            )
        self.of = lru_cache(maxsize=4096)(self._look_up)

    def _look_up(self, word: str) -> float:
        """From 0, for a folded word that neither language has, to 1 for the commonest."""
        wanted = np.uint32(hashed(word))
        position = min(int(np.searchsorted(self._hashes, wanted)), len(self._hashes) - 1)
        return int(self._levels[position]) / LEVELS if self._hashes[position] == wanted else 0


def hashed(word: str) -> int:
    return crc32(word.encode())


@cache
def frequencies() -> Frequencies:
    return Frequencies()
