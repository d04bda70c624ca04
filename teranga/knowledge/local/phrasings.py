"""What a FAQ teaches when its entries have several phrasings."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teranga.knowledge.local.grams import Floats
from teranga.knowledge.local.neighbours import Kernel, influence

_KERNEL = Kernel(gram_share=0.55, power=2, noise=0.2, nearest=140)
# With few phrasings, these two leave the vectors almost as they are.
_FLOOR, _ENOUGH_PHRASINGS = 0.004, 200


class Phrasings:
    """`owners` gives each text's entry, and `is_key` whether the text is one of its phrasings."""

    def __init__(
        self,
        rows: sparse.csr_array,
        vectors: Floats,
        owners: NDArray[np.intp],
        is_key: NDArray[np.bool_],
    ) -> None:
        self._rows, self._owners = rows, owners
        # The directions in which phrasings of one entry differ are style, not subject: shrink them.
        groups = np.split(vectors[is_key], np.flatnonzero(np.diff(owners[is_key])) + 1)
        styles = np.vstack([group - group.mean(axis=0) for group in groups if len(group) > 1])
        spread, axes = np.linalg.eigh(styles.T @ styles / max(len(styles), _ENOUGH_PHRASINGS))
        self._lens = axes / np.sqrt(spread + _FLOOR)
        self._vectors = self._seen(vectors)

    def votes(self, row: sparse.csr_array, vector: Floats) -> Floats:
        """For each entry, the say that its texts have among a message's neighbours."""
        by_grams, by_meaning = self._rows @ row.toarray()[0], self._vectors @ self._seen(vector)
        near, says = influence(self._rows, self._vectors, by_grams, by_meaning, _KERNEL)
        return np.bincount(self._owners[near], says, self._owners[-1] + 1).astype(np.float32)

    def _seen(self, vectors: Floats) -> Floats:
        turned = vectors @ self._lens
        return np.asarray(turned / np.linalg.norm(turned, axis=-1, keepdims=True), np.float32)
