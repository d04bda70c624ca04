"""Where the encoder's files are, and how its weights are read without loading them all."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WEIGHTS, VOCABULARY = "model.safetensors", "sentencepiece.bpe.model"
WIDTH, LAYERS, HEADS = 384, 12, 12


def encoder_cache() -> Path:
    return user_cache_path("teranga") / "encoder"


@dataclass(frozen=True)
class EncoderFiles:
    """`folder` holds the publisher's two files; the network that is built from them is cached."""

    folder: Path

    @classmethod
    def cached(cls) -> "EncoderFiles":
        return cls(encoder_cache())

    @property
    def network(self) -> Path:
        return encoder_cache() / "network-2.onnx"

    @property
    def downloaded(self) -> bool:
        return all((self.folder / name).is_file() for name in (WEIGHTS, VOCABULARY))

    @property
    def ready(self) -> bool:
        return self.downloaded and self.network.is_file()


class Tensors:
    """Reads a safetensors file piece by piece. Mapping it would charge 470 MB to the process."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            self._header = json.loads(file.read(min(length, 1 << 20)))
        self._start = 8 + length

    def offset(self, name: str) -> int:
        return int(self._start + self._header[name]["data_offsets"][0])

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        shape = self._header[name]["shape"]
        flat = np.fromfile(self.path, np.float32, int(np.prod(shape)), offset=self.offset(name))
        return flat.reshape(shape)
