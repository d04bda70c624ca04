"""The fitting itself."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from teranga.domain.catalogue import Catalogue
from teranga.knowledge.local import grams
from teranga.knowledge.local.candidates import candidates
from teranga.knowledge.local.entries import entries_of
from teranga.knowledge.local.grams import Floats
from teranga.knowledge.local.index import Index
from teranga.knowledge.local.lexicon import standardise, terms
from teranga.knowledge.local.trained import GRAM_WIDTH, ROUTES, Head, Ranker, Trained
from teranga.knowledge.local.vectors import Vectors
from teranga.knowledge.passages import Passage
from training.corpus import PracticeShop, intent_messages

NETWORKS = 8


def fit(shops: list[PracticeShop], vectors: Vectors) -> Trained:
    trained = fit_heads(shops, vectors)
    examples = [ranking_examples(shop, trained, vectors) for shop in shops]
    features, labels = (np.concatenate(part) for part in zip(*examples, strict=True))
    return replace(trained, ranker=fit_ranker(features, labels))


def fit_heads(shops: list[PracticeShop], vectors: Vectors) -> Trained:
    """Everything but the ranker, whose features depend on these."""
    texts, intents = map(list, zip(*intent_messages(), strict=True))
    routes = [intent.partition("/")[0] for intent in intents]
    for case in (case for shop in shops for case in shop.cases if case.route):
        texts.append(case.text)
        routes.append("simple" if case.route == "unknown" else case.route)
    texts = [standardise(text) for text in texts]
    counted = grams.counts(texts, GRAM_WIDTH)
    rarity = grams.rarity(counted)
    inputs = sparse.hstack([grams.weighted(counted, rarity), vectors.of(texts)], format="csr")
    names = sorted(set(intents))
    nothing = np.zeros(0, np.float32)
    return Trained(
        rarity,
        names,
        # The shops' cases stay out of this head: the ranker learns how far to trust it from them.
        _head(inputs[: len(intents)], [names.index(intent) for intent in intents], strength=30),
        _head(inputs, [ROUTES.index(route) for route in routes], strength=15),
        _commonness(texts[: len(intents)]),
        Ranker(nothing, nothing, nothing, nothing),
    )


def _head(inputs: sparse.csr_array, labels: list[int], strength: float) -> Head:
    # Halfway to balanced: the intents with most examples really are the commonest.
    weights = {
        label: (len(labels) / len(set(labels)) / n) ** 0.5 for label, n in Counter(labels).items()
    }
    model = LogisticRegression(C=strength, max_iter=60, class_weight=weights)
    model.fit(inputs.astype(np.float32), labels)
    return Head(model.coef_.T.astype(np.float32), model.intercept_.astype(np.float32))


def _commonness(texts: list[str]) -> dict[str, float]:
    uses = Counter(term for text in texts for term in sorted(set(terms(text))))
    return {
        term: min(0.9, math.log(count) / math.log(150)) for term, count in uses.items() if count > 1
    }


def ranking_examples(
    shop: PracticeShop, trained: Trained, vectors: Vectors
) -> tuple[Floats, Floats]:
    """Each candidate of each question, and whether it holds the wanted facts."""
    index = Index(entries_of([*shop.shop.passages, *_rows(shop.shop.catalogue)]), trained, vectors)
    features, labels = [], []
    for case in shop.cases:
        answerable = case.route == "simple" and case.must_contain
        if (
            case.history
            or case.sender
            or not (answerable or case.route in {"unknown", "off_topic"})
        ):
            continue
        if answerable and not any(case.is_answered_by(entry.text) for entry in index.entries):
            continue  # two questions in one message
        found = candidates(index, index.read(case.text))
        features.append(found.features)
        labels += [
            bool(answerable) and any(case.is_answered_by(index.entries[i].text) for i in group)
            for group in found.groups
        ]
    return np.concatenate(features), np.array(labels, dtype=np.float32)


def _rows(catalogue: Catalogue) -> Iterator[Passage]:
    """Products and zones as rows: from them the ranker learns to weigh the rows of any table."""
    products = [(("Produit", v.name), ("Prix", str(v.price))) for v in catalogue.variants]
    zones = [
        (("Ville", ", ".join(zone.places)), ("Frais", str(zone.fee)), ("Délai", zone.delay))
        for zone in catalogue.zones
    ]
    for cells in [*products, *zones]:
        yield Passage("table", "\n".join(map(" : ".join, cells)), cells=cells)


def fit_ranker(features: Floats, labels: Floats) -> Ranker:
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    networks = [
        MLPClassifier((24,), alpha=0.5, max_iter=30, batch_size=256, random_state=seed).fit(
            (features - mean) / spread, labels
        )
        for seed in range(NETWORKS)
    ]
    # Side by side, with the scaling folded in, the networks are one wider network.
    hidden = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    return Ranker(
        hidden,
        np.concatenate([network.intercepts_[0] for network in networks]) - mean @ hidden,
        np.concatenate([network.coefs_[1][:, 0] for network in networks]) / NETWORKS,
        np.mean([network.intercepts_[1] for network in networks], axis=0),
    )
