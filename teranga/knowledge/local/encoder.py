"""The multilingual sentence encoder, on ONNX Runtime."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np

from teranga.knowledge.local.encoder_files import MAX_TOKENS, WIDTH, EncoderFiles
from teranga.knowledge.local.grams import Floats

_START, _END, _UNKNOWN = 0, 2, 3
_ROW_BYTES = WIDTH * 4


def set_up(files: EncoderFiles) -> bool:
    """Fetch and convert whatever is missing. Return whether the encoder can now be loaded."""
    if not files.ready:
        module = "teranga.knowledge.local.encoder_setup"
        subprocess.run([sys.executable, "-P", "-m", module, files.folder], check=False)  # noqa: S603
    return files.ready


@cache
def loaded(files: EncoderFiles) -> "Encoder":
    """One for a process, and for those that it forks afterwards."""
    return Encoder(files)


class Encoder:
    def __init__(self, files: EncoderFiles) -> None:
        import onnxruntime  # a worker with no encoder saves the memory of these two
        import sentencepiece

        self._pieces = sentencepiece.SentencePieceProcessor(str(files.pieces))
        self._table = files.table.open("rb", buffering=0)
        self._positions = self._rows(range(-MAX_TOKENS, 0))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(files.network, options)
        # More runs at once than cores would only take more memory.
        self._running = threading.Semaphore(os.cpu_count() or 1)

        self.word = lru_cache(maxsize=4000)(self._word)

    def encode(self, text: str) -> Floats:
        """A vector of unit length."""
        rows = self._rows([_START, *self._ids(text)[: MAX_TOKENS - 2], _END])
        embedded = rows + self._positions[: len(rows)]
        with self._running:
            (hidden,) = self._session.run(None, {"embedded": embedded[None]})
        return _unit(hidden[0].mean(axis=0))

    def _word(self, word: str) -> Floats:
        """A rough vector for one word, from the input table alone: it costs almost nothing."""
        return _unit(self._rows(self._ids(word) or [_UNKNOWN]).sum(axis=0))

    def _ids(self, text: str) -> list[int]:
        # The model's ids are SentencePiece's, shifted by one.
        return [piece + 1 if piece else _UNKNOWN for piece in self._pieces.encode(text)]

    def _rows(self, ids: Iterable[int]) -> Floats:
        file = self._table.fileno()
        rows = b"".join(os.pread(file, _ROW_BYTES, (MAX_TOKENS + id_) * _ROW_BYTES) for id_ in ids)
        return np.frombuffer(rows, np.float32).reshape(-1, WIDTH)


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / np.linalg.norm(vector), dtype=np.float32)
