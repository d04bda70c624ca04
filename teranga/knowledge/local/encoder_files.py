"""Where the encoder's files are, and how its weights are read without loading them all."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WEIGHTS, VOCABULARY = "model.safetensors", "sentencepiece.bpe.model"
WIDTH, LAYERS, HEADS, MAX_TOKENS = 384, 12, 12, 96


def encoder_cache() -> Path:
    return user_cache_path("teranga") / "encoder"


@dataclass(frozen=True)
class EncoderFiles:
    """`folder` holds the publisher's two files; the three that are made from them are cached."""

    folder: Path

    @classmethod
    def cached(cls) -> "EncoderFiles":
        return cls(encoder_cache())

    @property
    def network(self) -> Path:
        return encoder_cache() / "network-2.onnx"

    @property
    def pieces(self) -> Path:
        return encoder_cache() / "pieces-1.model"

    @property
    def table(self) -> Path:
        """Rows of float32: one for each position, then one for each token."""
        return encoder_cache() / "table-1.bin"

    @property
    def has_sources(self) -> bool:
        return all((self.folder / name).is_file() for name in (WEIGHTS, VOCABULARY))

    @property
    def ready(self) -> bool:
        return all(path.is_file() for path in (self.network, self.pieces, self.table))

    @property
    def downloaded(self) -> bool:
        return self.has_sources or (self.folder == encoder_cache() and self.ready)


class Tensors:
    """Maps a safetensors file's tensors, so that a small server need not hold one whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            self._header = json.loads(file.read(min(length, 1 << 20)))
        self._start = 8 + length

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        shape, (offset, _) = self._header[name]["shape"], self._header[name]["data_offsets"]
        return np.asarray(np.memmap(self.path, np.float32, "r", self._start + offset, tuple(shape)))
