"""The weights that ship with Teranga. `make train` fits them, with and without the encoder."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse

from teranga.domain.messages import Route
from teranga.knowledge.local import grams
from teranga.knowledge.local.grams import Floats

GRAM_WIDTH = 1 << 14
ROUTES: tuple[Route, ...] = ("simple", "dispute", "human", "off_topic")


def logistic(logits: Floats) -> Floats:
    """`scipy.special` has this, and would cost each worker 15 MB."""
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), dtype=np.float32)


def weights_path(*, encoder: bool) -> Path:
    return Path(__file__).parent / "weights" / ("encoder.npz" if encoder else "ngrams.npz")


@dataclass(frozen=True)
class Head:
    """A logistic regression over a message's n-grams and its vector."""

    weights: Floats
    bias: Floats

    def __call__(self, rows: sparse.csr_array, vectors: Floats) -> Floats:
        logits = rows @ self.weights[:GRAM_WIDTH] + vectors @ self.weights[GRAM_WIDTH:] + self.bias
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True), dtype=np.float32)


@dataclass(frozen=True)
class Ranker:
    """Several small networks, averaged: how likely is a candidate to be the right answer?"""

    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def __call__(self, features: Floats) -> Floats:
        active = np.maximum(features @ self.hidden + self.hidden_bias, 0)
        return logistic(active @ self.output + self.output_bias)


@dataclass(frozen=True)
class Trained:
    gram_rarity: Floats
    intent_names: list[str]
    intents: Head
    routes: Head
    # From 0 to 1: how little a term says about a message's subject, customers use it so freely.
    commonness: dict[str, float]
    ranker: Ranker

    def rows(self, texts: list[str]) -> sparse.csr_array:
        return grams.weighted(grams.counts(texts, GRAM_WIDTH), self.gram_rarity)

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            gram_rarity=self.gram_rarity,
            intent_names=self.intent_names,
            # Two decimals lose nothing that can be measured, and compress to a fifth.
            intent_weights=self.intents.weights.round(2).astype(np.float16),
            intent_bias=self.intents.bias,
            route_weights=self.routes.weights.round(2).astype(np.float16),
            route_bias=self.routes.bias,
            terms=list(self.commonness),
            commonness=list(self.commonness.values()),
            **vars(self.ranker),
        )


@cache
def shipped(*, encoder: bool) -> Trained:
    with np.load(weights_path(encoder=encoder)) as saved:
        return Trained(
            saved["gram_rarity"],
            saved["intent_names"].tolist(),
            Head(saved["intent_weights"].astype(np.float32), saved["intent_bias"]),
            Head(saved["route_weights"].astype(np.float32), saved["route_bias"]),
            dict(zip(saved["terms"].tolist(), saved["commonness"].tolist(), strict=True)),
            Ranker(saved["hidden"], saved["hidden_bias"], saved["output"], saved["output_bias"]),
        )
