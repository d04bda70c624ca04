"""Downloads OpenAI's Whisper and rewrites it for CTranslate2 in int8, with no PyTorch.

Workers run this as a process of its own; `python -m` with a size does it ahead of the first note.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from filelock import FileLock
from huggingface_hub import hf_hub_download

from teranga.knowledge.local.encoder_files import Tensors
from teranga.speech.model_files import SIZES, TOKENIZER, is_ready, whisper_cache

_SOURCES = ("config.json", "generation_config.json", TOKENIZER, "model.safetensors")


class _Weights:
    """Fills CTranslate2's layers from the names that Transformers gives them."""

    def __init__(self, tensors: Tensors) -> None:
        self._tensors = tensors

    def encoder(self, spec: Any) -> None:
        for name in ("conv1", "conv2"):
            convolution = getattr(spec, name)
            convolution.weight = self._get(f"encoder.{name}.weight")
            convolution.bias = self._get(f"encoder.{name}.bias")
        self._stack(spec, "encoder")

    def decoder(self, spec: Any) -> None:
        self._matrix(spec.embeddings, self._get("decoder.embed_tokens.weight"))
        spec.projection.weight = spec.embeddings.weight
        spec.projection.weight_scale = spec.embeddings.weight_scale
        self._stack(spec, "decoder")
        for number, layer in enumerate(spec.layer):
            name = f"decoder.layers.{number}.encoder_attn"
            self._attention(layer.attention, name, ["q"], ["k", "v"])

    def _stack(self, spec: Any, side: str) -> None:
        spec.position_encodings.encodings = self._get(f"{side}.embed_positions.weight")
        self._norm(spec.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(spec.layer):
            name = f"{side}.layers.{number}"
            self._attention(layer.self_attention, f"{name}.self_attn", ["q", "k", "v"])
            self._dense(layer.ffn.linear_0, f"{name}.fc1")
            self._dense(layer.ffn.linear_1, f"{name}.fc2")
            self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")

    def _attention(self, spec: Any, name: str, *fused: list[str]) -> None:
        for linear, views in zip(spec.linear, [*fused, ["out"]], strict=True):
            self._dense(linear, *(f"{name}.{view}_proj" for view in views))
        self._norm(spec.layer_norm, f"{name}_layer_norm")

    def _dense(self, spec: Any, *names: str) -> None:
        weights = [self._get(f"{name}.weight") for name in names]
        self._matrix(spec, np.concatenate(weights))
        # Whisper's keys have no bias.
        biases = [
            np.zeros(len(weight), np.float32) if "k_proj" in name else self._get(f"{name}.bias")
            for name, weight in zip(names, weights, strict=True)
        ]
        spec.bias = np.concatenate(biases)

    def _matrix(self, spec: Any, weights: Any) -> None:
        # Rounded as each is read, in place: all of `small` in floats would not fit in 1 GB.
        largest = np.maximum(weights.max(axis=1), -weights.min(axis=1))
        spec.weight_scale = 127 / np.where(largest > 0, largest, np.float32(127))
        weights *= spec.weight_scale[:, None]
        spec.weight = np.rint(weights, out=weights).astype(np.int8)

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._get(f"{name}.weight"), self._get(f"{name}.bias")

    def _get(self, name: str) -> Any:
        return self._tensors[f"model.{name}"]


def _convert(source: Path, target: Path) -> None:
    config, generation, tokenizer = (json.loads((source / n).read_bytes()) for n in _SOURCES[:3])
    shape = [
        f"{side}_{n}" for side in ("encoder", "decoder") for n in ("layers", "attention_heads")
    ]
    spec = WhisperSpec(*(config[name] for name in shape))
    weights = _Weights(Tensors(source / "model.safetensors"))
    weights.decoder(spec.decoder)
    weights.encoder(spec.encoder)
    ids = tokenizer["model"]["vocab"] | {t["content"]: t["id"] for t in tokenizer["added_tokens"]}
    stamps = [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(ids))]
    spec.register_vocabulary(sorted(ids, key=ids.get) + stamps)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize()
    target.mkdir()
    spec.save(str(target))
    shutil.copy(source / TOKENIZER, target)


def prepare(size: str) -> None:
    cache = whisper_cache()
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "setup.lock"):
        if is_ready(cache / size):
            return
        # Kept until the end, so that a download cut short need not start again.
        source = cache / f"{size}.download"
        for name in _SOURCES:
            hf_hub_download(f"openai/whisper-{size}", name, local_dir=source)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            _convert(source, Path(scratch, size))
            shutil.rmtree(cache / size, ignore_errors=True)
            Path(scratch, size).replace(cache / size)
        shutil.rmtree(source)


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] not in SIZES:
        sys.exit(f"Give a size: {', '.join(SIZES)}.")
    try:
        prepare(sys.argv[1])
    except Exception as error:  # noqa: BLE001 - whatever the cause, notes go to a person
        sys.stdout.write(f"Whisper could not be set up ({type(error).__name__})\n")
        sys.exit(1)
