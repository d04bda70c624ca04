"""The vectors of the shop's own texts, kept on disk so that only what changed is encoded."""

import hashlib
import io
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from teranga.knowledge.local.encoder import Encoder
from teranga.knowledge.local.encoder_files import WIDTH
from teranga.knowledge.local.grams import Floats
from teranga.knowledge.watched import write_whole

# A few seconds' work.
MAX_NEW_AT_ONCE = 400


class StillEncodingError(Exception):
    """Many texts are new. They are being encoded in the background: ask again later."""


class Vectors:
    """With no encoder every vector is empty, and every product of two is 0."""

    def __init__(
        self, encoder: Encoder | None, path: Path | None = None, *, hurried: bool = False
    ) -> None:
        self.encoder = encoder
        self._hurried = hurried
        self._background: threading.Thread | None = None
        self._path = path
        self._known: dict[str, Floats] = {}
        self._used: dict[str, Floats] = {}
        if encoder and path:
            with suppress(OSError, ValueError, BadZipFile), np.load(path) as kept:
                self._known = dict(zip(kept["names"].tolist(), kept["vectors"], strict=True))

    @property
    def is_busy(self) -> bool:
        return bool(self._background and self._background.is_alive())

    def of_message(self, text: str) -> Floats:
        """Customers' texts are never kept."""
        return self.encoder.encode(text) if self.encoder else np.zeros(0, np.float32)

    def nearest_words(self, words: Sequence[str], others: Sequence[str]) -> Floats:
        """For each word, how close in meaning the closest of the others is."""
        if not (self.encoder and words and others):
            return np.zeros(len(words), np.float32)
        ours, theirs = (np.array([*map(self.encoder.word, group)]) for group in (words, others))
        return np.asarray((ours @ theirs.T).max(axis=1))

    def of(self, texts: Sequence[str]) -> Floats:
        if self.encoder is None:
            return np.zeros((len(texts), 0), np.float32)
        names = [hashlib.sha256(text.encode()).hexdigest()[:20] for text in texts]
        new = {
            name: text for name, text in zip(names, texts, strict=True) if name not in self._known
        }
        encode = self.encoder.encode
        if self._hurried and len(new) > MAX_NEW_AT_ONCE and not self.is_busy:
            # One thread, so that customers keep the rest of the processor.
            self._background = threading.Thread(
                target=lambda: self._known.update({n: encode(text) for n, text in new.items()}),
                daemon=True,
            )
            self._background.start()
            raise StillEncodingError
        if self.is_busy:
            raise StillEncodingError
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            self._known.update(zip(new, pool.map(encode, new.values()), strict=True))
        self._used.update((name, self._known[name]) for name in names)
        return np.array([self._known[name] for name in names], np.float32).reshape(-1, WIDTH)

    def save(self) -> None:
        """Keep the vectors that were asked for since the last save, and forget the others."""
        self._known, self._used = self._used, {}
        if self._path and self._known:
            file = io.BytesIO()
            np.savez(file, names=list(self._known), vectors=list(self._known.values()))
            with suppress(OSError):
                write_whole(self._path, file.getvalue())
