"""Downloads the encoder and rewrites it as an int8 ONNX network, with no PyTorch.

Workers run this as a process of its own, so that they never carry its imports.
"""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from filelock import FileLock
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from teranga.knowledge.local.encoder_files import (
    HEADS,
    LAYERS,
    MAX_TOKENS,
    REPOSITORY,
    VOCABULARY,
    WEIGHTS,
    WIDTH,
    EncoderFiles,
    Tensors,
    encoder_cache,
)

_RUNTIME = "com.microsoft"
# Every script but Latin and Arabic. Their tokens are half of the vocabulary, and of its memory.
_OTHER_SCRIPTS = re.compile("[\u0370-\u05ff\u0700-\u1dff\u1f00-\u1fff\u2e80-\ud7ff\uf900-\ufaff]")
_CHUNK = 10_000


class _Network:
    """BERT's layers for one text. The table of words, most of the file, stays outside."""

    def __init__(self, tensors: Tensors) -> None:
        self._tensors = tensors
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def build(self) -> onnx.ModelProto:
        hidden = self._normalised("embedded", "embeddings.LayerNorm")
        for number in range(LAYERS):
            hidden = self._layer(hidden, f"encoder.layer.{number}")
        ends = [
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, "tokens", WIDTH])]
            for name in ("embedded", hidden)
        ]
        graph = helper.make_graph(self._nodes, "encoder", ends[0], ends[1], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9)

    def _layer(self, hidden: str, name: str) -> str:
        views = [
            self._dense(hidden, f"{name}.attention.self.{v}") for v in ("query", "key", "value")
        ]
        attended = self._node("MultiHeadAttention", *views, domain=_RUNTIME, num_heads=HEADS)
        hidden = self._added(hidden, attended, f"{name}.attention.output")
        widened = self._dense(hidden, f"{name}.intermediate.dense")
        return self._added(hidden, self._node("Gelu", widened, domain=_RUNTIME), f"{name}.output")

    def _added(self, hidden: str, update: str, name: str) -> str:
        total = self._node("Add", hidden, self._dense(update, f"{name}.dense"))
        return self._normalised(total, f"{name}.LayerNorm")

    def _normalised(self, hidden: str, name: str) -> str:
        scale, shift = (self._constant(self._tensors[f"{name}.{p}"]) for p in ("weight", "bias"))
        return self._node("LayerNormalization", hidden, scale, shift, epsilon=1e-12)

    def _dense(self, hidden: str, name: str) -> str:
        weights = self._tensors[f"{name}.weight"].T
        # Seven bits: with eight, sums overflow on processors that lack VNNI.
        scale = np.abs(weights).max(axis=0) / 63
        rounded = np.round(weights / scale).astype(np.int8)
        parts = (rounded, scale, np.zeros(len(scale), np.int8), self._tensors[f"{name}.bias"])
        return self._node(
            "DynamicQuantizeMatMul", hidden, *map(self._constant, parts), domain=_RUNTIME
        )

    def _constant(self, values: Any) -> str:
        self._constants.append(numpy_helper.from_array(values, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output


def prepare(files: EncoderFiles) -> None:
    cache = encoder_cache()
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "setup.lock"), tempfile.TemporaryDirectory(dir=cache) as scratch:
        if files.ready:
            return
        for name in (
            (VOCABULARY, WEIGHTS) if files.folder == cache and not files.has_sources else ()
        ):
            hf_hub_download(REPOSITORY, name, local_dir=cache)
        tensors, weights = Tensors(files.folder / WEIGHTS), files.network.with_suffix(".weights")
        _write_vocabulary(files, tensors, Path(scratch))
        _write_network(tensors, Path(scratch, files.network.name), weights.name)
        for finished in (weights, files.network, files.pieces, files.table):
            Path(scratch, finished.name).replace(finished)
        for name in (VOCABULARY, WEIGHTS) if files.folder == cache else ():
            (cache / name).unlink(missing_ok=True)


def _write_vocabulary(files: EncoderFiles, tensors: Tensors, folder: Path) -> None:
    model = ModelProto.FromString((files.folder / VOCABULARY).read_bytes())
    kept = {n: one for n, one in enumerate(model.pieces) if not _OTHER_SCRIPTS.search(one.piece)}
    fewer = ModelProto(
        pieces=kept.values(), trainer_spec=model.trainer_spec, normalizer_spec=model.normalizer_spec
    )
    (folder / files.pieces.name).write_bytes(fewer.SerializeToString())
    # The model's ids are SentencePiece's, shifted by one.
    rows, words = [0, *(n + 1 for n in kept)], tensors["embeddings.word_embeddings.weight"]
    positions = tensors["embeddings.position_embeddings.weight"][:MAX_TOKENS]
    positions = positions + tensors["embeddings.token_type_embeddings.weight"][0]
    with (folder / files.table.name).open("wb") as table:
        positions.tofile(table)
        for start in range(0, len(rows), _CHUNK):
            words[rows[start : start + _CHUNK]].tofile(table)


def _write_network(tensors: Tensors, path: Path, weights: str) -> None:
    # Saved already packed for this processor, in a file of their own, the weights are mapped
    # rather than copied: all the workers of a host share them.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    for name, value in {
        "optimized_model_external_initializers_file_name": weights,
        "optimized_model_external_initializers_min_size_in_bytes": "65536",
        "save_external_prepacked_constant_initializers": "1",
    }.items():
        options.add_session_config_entry(f"session.{name}", value)
    onnxruntime.InferenceSession(_Network(tensors).build().SerializeToString(), options)


if __name__ == "__main__":
    try:
        prepare(EncoderFiles(Path(sys.argv[1])))
    except Exception as error:  # noqa: BLE001 - whatever the cause, Teranga goes on without it
        sys.exit(f"The encoder could not be set up ({type(error).__name__}).")
