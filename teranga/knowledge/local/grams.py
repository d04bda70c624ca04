"""Texts as hashed character n-grams, which forgive spelling and need no model."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from teranga.domain.text import tokens
from teranga.knowledge.local.lexicon import term

Floats = NDArray[np.float32]


@lru_cache(maxsize=4096)
def _hashes(word: str) -> NDArray[np.uint32]:
    padded = f" {word[:24]} "
    grams = [padded[i : i + n] for n in range(2, 6) for i in range(len(padded) - n + 1)]
    # The term counts several times, to weigh as much as a word's own letters do.
    grams += [f"{copy}={term(word)}" for copy in range(4)]
    return np.array([crc32(gram.encode()) for gram in grams], dtype=np.uint32)


def of_one(text: str, width: int) -> tuple[NDArray[np.int32], Floats]:
    """A text's n-grams, and the damped count of each."""
    words = tokens(text)
    pairs = [f"{first} {second}" for first, second in pairwise(["^", *words])]
    marks = [mark for mark in "?!" if mark in text]
    whole = np.array([crc32(item.encode()) for item in pairs + marks], dtype=np.uint32)
    found, times = np.unique(
        np.concatenate([whole, *map(_hashes, words)]) % width, return_counts=True
    )
    return found.astype(np.int32), (1 + np.log(times)).astype(np.float32)


def counts(texts: Sequence[str], width: int) -> sparse.csr_array:
    """One row a text, with damped counts."""
    columns, values, ends = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)], [0]
    for text in texts:
        found, damped = of_one(text, width)
        columns.append(found)
        values.append(damped)
        ends.append(ends[-1] + len(found))
    parts = (np.concatenate(values), np.concatenate(columns), np.array(ends, dtype=np.int32))
    return sparse.csr_array(parts, shape=(len(texts), width))


def rarity(rows: sparse.csr_array) -> Floats:
    """Each n-gram's inverse document frequency."""
    texts_with = np.bincount(rows.indices, minlength=rows.shape[1])
    return np.asarray(np.log((1 + rows.shape[0]) / (1 + texts_with)) + 1, dtype=np.float32)


def weighted(rows: sparse.csr_array, weights: Floats) -> sparse.csr_array:
    """TF-IDF rows of unit length."""
    values = rows.data * weights[rows.indices]
    row_of = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    lengths = np.sqrt(np.bincount(row_of, values**2, minlength=rows.shape[0]))
    values = (values / lengths[row_of]).astype(np.float32)
    return sparse.csr_array((values, rows.indices, rows.indptr), shape=rows.shape)
