"""A shop's entries, indexed by n-grams, by meaning and by terms."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from teranga.knowledge.local import grams
from teranga.knowledge.local.entries import Entry
from teranga.knowledge.local.grams import Floats
from teranga.knowledge.local.lexicon import content_words, dictionary, standardise, term, terms
from teranga.knowledge.local.phrasings import Phrasings
from teranga.knowledge.local.spelling import Speller
from teranga.knowledge.local.trained import Trained
from teranga.knowledge.local.vectors import Vectors

TERMS_SHARE = 0.4
_WIDTH = 1 << 17
_WORDS_COMPARED = 40


@dataclass(frozen=True)
class Query:
    """A message, as the models read it."""

    text: str
    # Each term in order, with the word that it was written as.
    terms: dict[str, str]
    vector: Floats
    intents: Floats
    routes: Floats


@dataclass(frozen=True)
class Terms:
    names: list[frozenset[str]]
    title: frozenset[str]
    context: frozenset[str]
    all: frozenset[str]
    words: tuple[str, ...]


@dataclass(frozen=True)
class Likeness:
    """For each entry, how like the query its best key is, and its best key or part."""

    key_grams: Floats
    any_grams: Floats
    key_meaning: Floats
    any_meaning: Floats
    key_intent: Floats
    any_intent: Floats


class Index:
    """`misled` holds the questions that staff have seen answered wrongly."""

    def __init__(
        self, entries: list[Entry], trained: Trained, vectors: Vectors, misled: Iterable[str] = ()
    ) -> None:
        self.entries = entries
        self.trained = trained
        self.vectors = vectors
        pieces = [(*entry.keys, *entry.parts) for entry in entries]
        texts = [standardise(text) for group in pieces for text in group]
        self._strays = sorted(set(map(standardise, misled)) - set(texts))
        self._starts = np.cumsum([0, *map(len, pieces)])[:-1]
        self._is_key = np.array(
            [
                n < len(e.keys)
                for e, group in zip(entries, pieces, strict=True)
                for n in range(len(group))
            ]
        )
        counted = grams.counts(texts, _WIDTH)
        self._rarity = grams.rarity(counted)
        self._grams = grams.weighted(counted, self._rarity)
        self._by_column = self._grams.tocsc()
        self._owners = np.repeat(np.arange(len(entries)), [len(group) for group in pieces])
        self._meanings = vectors.of(texts)
        self._intents = np.sqrt(trained.intents(trained.rows(texts), self._meanings))

        self.terms = [_terms_of(entry) for entry in entries]
        self.holders: dict[str, list[int]] = defaultdict(list)
        self.named: dict[str, set[int]] = defaultdict(set)
        for position, found in enumerate(self.terms):
            for held in found.all:
                self.holders[held].append(position)
            for held in found.title if entries[position].kind == "row" else ():
                self.named[held].add(position)
        # A message is spelled and weighed by several steps, one after the other.
        self.spelled = lru_cache(maxsize=128)(self._spelled)
        self._by_grams = lru_cache(maxsize=8)(self._gram_likeness)
        self._speller = Speller([*texts, *(f"{entry.text} {entry.context}" for entry in entries)])

    def _spelled(self, message: str) -> str:
        return self._speller.repair(standardise(message))

    def read(self, message: str) -> Query:
        text = self.spelled(message)
        vector, row = self.vectors.of_message(text), self.trained.rows([text])
        intents, routes = (
            head(row, vector[None])[0] for head in (self.trained.intents, self.trained.routes)
        )
        return Query(text, _words_by_term(text), vector, intents, routes)

    def likeness(self, query: Query) -> Likeness:
        by_grams, by_meaning = self._by_grams(query.text), self._meanings @ query.vector
        by_intent = self._intents @ np.sqrt(query.intents)
        each_text = (
            by_grams * self._is_key,
            by_grams,
            by_meaning * self._is_key,
            by_meaning,
            by_intent * self._is_key,
            by_intent,
        )
        return Likeness(*(np.maximum.reduceat(scores, self._starts) for scores in each_text))

    def votes(self, query: Query) -> Floats:
        """Only for a shop in which some entry has several phrasings."""
        return self._phrasings.votes(self._rows([query.text]), query.vector)[: len(self.entries)]

    @cached_property
    def _phrasings(self) -> Phrasings:
        """A question that misled, and that no entry has claimed, votes for none of them."""
        rows, meanings, count = self._grams, self._meanings, len(self._strays)
        if count:
            rows = sparse.vstack([rows, self._rows(self._strays)], format="csr")
            meanings = np.vstack([meanings, self.vectors.of(self._strays)])
        owners = np.pad(self._owners, (0, count), constant_values=len(self.entries))
        return Phrasings(rows, meanings, owners, np.pad(self._is_key, (0, count)))

    def _rows(self, texts: list[str]) -> sparse.csr_array:
        return grams.weighted(grams.counts(texts, _WIDTH), self._rarity)

    def _gram_likeness(self, text: str) -> Floats:
        found, values = grams.of_one(text, _WIDTH)
        values *= self._rarity[found]
        # As `columns[:, found] @ values`, which takes five times as long to build its slice.
        columns = self._by_column
        starts, counts = columns.indptr[found], columns.indptr[found + 1] - columns.indptr[found]
        cells = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        products = columns.data[cells] * np.repeat(values / (np.linalg.norm(values) or 1), counts)
        return np.bincount(columns.indices[cells], products, columns.shape[0]).astype(np.float32)

    def shared_terms(self, asked: Iterable[str]) -> Floats:
        """For each entry, how telling the terms are that it holds among these."""
        shared = np.zeros(len(self.entries), np.float32)
        for held in asked:
            shared[self.holders.get(held, [])] += self.telling(held)
        return shared

    def by_words(self, message: str) -> Floats:
        """Each entry's likeness to a message, by its letters and terms alone: no encoder runs."""
        text = self.spelled(message)
        by_grams = np.maximum.reduceat(self._by_grams(text), self._starts)
        return np.asarray(by_grams + TERMS_SHARE * self.shared_terms(terms(text)))

    def weight(self, term: str) -> float:
        """From 0 to 1: how much of a message's subject a term carries."""
        return 1 - self.trained.commonness.get(term, 0)

    def telling(self, term: str) -> float:
        """A term's weight, less the more entries share it."""
        return self.weight(term) / (1 + math.log(len(self.holders.get(term, ())) or 1))


def _words_by_term(text: str) -> dict[str, str]:
    return {term(word): dictionary().get(word, word) for word in content_words(text)}


def _terms_of(entry: Entry) -> Terms:
    def found(text: str) -> frozenset[str]:
        return frozenset(terms(standardise(text)))

    words = _words_by_term(standardise(f"{entry.title} {entry.text}"))
    names = [found(name) for name in entry.names]
    title, context = found(entry.title).union(*names), found(entry.context)
    return Terms(
        names,
        title,
        context,
        title | context | found(entry.text),
        tuple(words.values())[:_WORDS_COMPARED],
    )
