"""Learning from a shop's few examples, with no training step."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from teranga.knowledge.local.grams import Floats


@dataclass(frozen=True)
class Kernel:
    gram_share: float
    power: int
    noise: float
    # The regression is solved for each message on this many of its nearest examples, so its
    # cost does not depend on how many there are.
    nearest: int


SHARP = Kernel(gram_share=0.62, power=2, noise=0.2, nearest=140)
BROAD = Kernel(gram_share=0.6, power=1, noise=0.7, nearest=240)


def influence(
    rows: sparse.csr_array, vectors: Floats, by_grams: Floats, by_meaning: Floats, kernel: Kernel
) -> tuple[list[int], Floats]:
    """Kernel ridge regression: the nearest examples, and each one's say in a prediction.

    The says add up to about 1 among like examples and to 0 far from all, which is what lets a
    single threshold serve shops whose files differ widely.
    """
    share = kernel.gram_share if vectors.shape[1] else 1

    def likeness(grams: Floats, meaning: Floats) -> Floats:
        return np.asarray(np.maximum(share * grams + (1 - share) * meaning, 0) ** kernel.power)

    to_message = likeness(by_grams, by_meaning)
    near = np.argsort(-to_message)[: kernel.nearest]
    rows, vectors = rows[near], vectors[near]
    among = likeness((rows @ rows.T).toarray(), vectors @ vectors.T)
    says = np.linalg.solve(among + kernel.noise * np.eye(len(near)), to_message[near])
    return near.tolist(), says.astype(np.float32)
