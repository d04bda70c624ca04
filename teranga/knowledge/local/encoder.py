"""The multilingual sentence encoder, on ONNX Runtime."""

import os
import subprocess
import sys
import threading

import numpy as np

from teranga.knowledge.local.encoder_files import VOCABULARY, WEIGHTS, WIDTH, EncoderFiles, Tensors
from teranga.knowledge.local.grams import Floats

MAX_TOKENS = 96
_START, _END, _UNKNOWN = 0, 2, 3
_ROW_BYTES = WIDTH * 4


def set_up(files: EncoderFiles) -> bool:
    """Fetch and convert whatever is missing. Return whether the encoder can now be loaded."""
    if not files.ready:
        module = "teranga.knowledge.local.encoder_setup"
        subprocess.run([sys.executable, "-P", "-m", module, files.folder], check=False)  # noqa: S603
    return files.ready


class Encoder:
    def __init__(self, files: EncoderFiles) -> None:
        import onnxruntime  # a worker with no encoder saves the memory of these two
        import sentencepiece

        self._pieces = sentencepiece.SentencePieceProcessor(str(files.folder / VOCABULARY))
        tensors = Tensors(files.folder / WEIGHTS)
        self._weights = tensors.path.open("rb", buffering=0)
        self._words_at = tensors.offset("embeddings.word_embeddings.weight")
        self._positions = (
            tensors["embeddings.position_embeddings.weight"][:MAX_TOKENS]
            + tensors["embeddings.token_type_embeddings.weight"][0]
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Packing would give each process a private copy of the mapped weights.
        options.add_session_config_entry("session.disable_prepacking", "1")
        self._session = onnxruntime.InferenceSession(files.network, options)
        # More runs at once than cores would only take more memory.
        self._running = threading.Semaphore(os.cpu_count() or 1)

    def encode(self, text: str) -> Floats:
        """A vector of unit length."""
        pieces = self._pieces.encode(text)[: MAX_TOKENS - 2]
        # The model's ids are SentencePiece's, shifted by one.
        ids = [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
        rows = b"".join(
            os.pread(self._weights.fileno(), _ROW_BYTES, self._words_at + id_ * _ROW_BYTES)
            for id_ in ids
        )
        embedded = np.frombuffer(rows, np.float32).reshape(-1, WIDTH) + self._positions[: len(ids)]
        with self._running:
            (hidden,) = self._session.run(None, {"embedded": embedded[None]})
        mean = hidden[0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be one piece of the vocabulary."""
        return bool(self._pieces.piece_to_id(f"▁{word}"))
