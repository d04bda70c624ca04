"""Ranks a shop's entries for a message, with a confidence that means the same in any shop."""

import re
from collections.abc import Callable, Set
from dataclasses import dataclass, replace

import numpy as np

from teranga.domain.likeness import overlap, swaps_a_name
from teranga.knowledge.local import parts
from teranga.knowledge.local.candidates import candidates, spells_out
from teranga.knowledge.local.follow_ups import stand_alone
from teranga.knowledge.local.grams import Floats
from teranga.knowledge.local.index import Index, Query
from teranga.knowledge.local.trained import logistic

SURE = 0.52
# From this many phrasings on, the shop's own examples say more than the shipped ranker.
WELL_PHRASED = 4
_VOTE_SURE, _VOTE_SURE_ON_GRAMS, _VOTE_SLOPE = 0.25, 0.15, 14
# Below this, one in two of a well-phrased FAQ's "sure" entries is a neighbour: a menu is safer.
_VOTE_QUOTED = 0.72
_RANKER_OVERRULES = 0.85
_TIE = 0.85
_YES_OR_NO = re.compile(r"(?i)\W*(oui|non|yes|no|si|jamais|bien s[uû]r|aucune?|pas)\b")
# A term that weighs more names what a message is about.
_SUBJECT = 0.35
_SAME_FRAME = 0.4


@dataclass(frozen=True)
class Match:
    """Something that the shop's files say, and how likely it is to answer the question."""

    id: str
    source: str
    title: str
    text: str
    confidence: float
    # Which of the message's questions it is for, when there are several.
    part: int = 0


class Search:
    def __init__(self, index: Index, read: Callable[[str], Query]) -> None:
        self._index = index
        self._read = read
        self._positions = {entry.id: position for position, entry in enumerate(index.entries)}
        self._phrasings = np.array([len(entry.keys) for entry in index.entries])
        # With no words in its answer, a link say, an entry gives the ranker nothing to add.
        bare = np.array([entry.kind == "faq" and not entry.parts for entry in index.entries], bool)
        mostly = 2 * (self._phrasings >= WELL_PHRASED).sum() > len(index.entries)
        self._well_phrased = (self._phrasings >= WELL_PHRASED) | (bare & mostly)

    def matches(self, message: str) -> tuple[Match, ...]:
        """Likeliest first."""
        if not self._index.entries:
            return ()
        whole, asked = self._ranked(message), parts.questions(message)
        if len(asked) < 2:
            return tuple(whole)
        texts = [part.text for part in asked]
        each = [
            self._ranked(stand_alone(self._index, text, texts[:number]))
            for number, text in enumerate(texts)
        ]
        # A part counts if it is sure, or is a question that the others' answers leave aside.
        sure = {found[0].id for found in each if found[0].confidence >= SURE}
        counted = [
            found
            for part, found in zip(asked, each, strict=True)
            if found[0].confidence >= SURE or (part.is_question and found[0].id not in sure)
        ]
        several_questions = sum(part.is_question for part in asked) > 1
        if len(sure) < 2 and not (sure and several_questions and len(counted) > 1):
            return tuple(whole)
        several = [
            replace(match, part=number)
            for number, found in enumerate(counted)
            for match in found[:4]
        ]
        return tuple(sorted(several, key=lambda match: -match.confidence))

    def is_well_known(self, text: str) -> bool:
        """Whether it only names a row, or the shop has written many phrasings of just this."""
        query, well_phrased = self._read(text), self._well_phrased
        rows = {row for term in query.terms for row in self._index.named.get(term, ())}
        if len(text.split()) <= len(query.terms) + 2 and any(
            spells_out(self._index, query, row) for row in rows
        ):
            return True
        return bool(well_phrased.any() and self._voted(query)[well_phrased].max() >= SURE)

    def by_ids(self, ids: str) -> Match | None:
        group = [self._positions[id_] for id_ in ids.split("+") if id_ in self._positions]
        return self._match(group, 1.0) if group else None

    def _ranked(self, text: str) -> list[Match]:
        query = self._read(text)
        found = candidates(self._index, query)
        ranked = np.clip(self._index.trained.ranker(found.features), found.least, found.most)
        # Each candidate is judged alone, so two FAQ entries can both seem sure. That is a tie.
        is_faq = np.array([self._index.entries[group[0]].kind == "faq" for group in found.groups])
        tied = is_faq & (ranked >= _TIE * ranked.max())
        if tied.sum() > 1:
            ranked = ranked * min(1, 0.95 * SURE / max(ranked.max(), SURE / 2))
        chances = {tuple(group): float(c) for group, c in zip(found.groups, ranked, strict=True)}
        if self._phrasings.max() > 1:
            self._let_phrasings_vote(query, chances)
        for group in chances:
            if self._is_yes_or_no_for_another(query, group[0]):
                chances[group] = 0
            elif chances[group] >= SURE and self._is_about_another(text, group[0]):
                chances[group] = 0.95 * SURE
        matches = [self._match(list(group), chance) for group, chance in chances.items()]
        return sorted(matches, key=lambda match: -match.confidence)

    def _is_about_another(self, text: str, position: int) -> bool:
        """One town's price is not another's, however alike the rest of a long question is."""
        entry, spelled = self._index.entries[position], self._read(text).text
        return entry.kind == "faq" and all(
            swaps_a_name(spelled, question, entry.text) for question in entry.names
        )

    def _is_yes_or_no_for_another(self, query: Query, position: int) -> bool:
        """Whether the message asks the entry's own question, with one word in another's place."""
        entry, known = self._index.entries[position], self._index.terms[position]
        if entry.kind != "faq" or not _YES_OR_NO.match(entry.text):
            return False
        asked = query.terms.keys()

        def telling(terms: Set[str]) -> set[str]:
            return {term for term in terms if self._index.weight(term) > _SUBJECT}

        if (
            any(name <= asked for name in known.names)
            or not 0 < len(telling(asked - known.all)) < 3
        ):
            return False
        # In other words, it is more likely the same question than another.
        same_words = (overlap(query.text, question) >= _SAME_FRAME for question in entry.names)
        return any(
            is_alike and len(name - asked) == 1 and telling(name - asked)
            for name, is_alike in zip(known.names, same_words, strict=True)
        )

    def _let_phrasings_vote(self, query: Query, chances: dict[tuple[int, ...], float]) -> None:
        voted = self._voted(query)
        for position in {*np.argsort(-voted)[:3].tolist(), *(group[0] for group in chances)}:
            if self._phrasings[position] > 1 or self._well_phrased[position]:
                ranked = chances.get((position,), 0)
                # What the ranker adds here is a reading of the answer's own text.
                adds = self._index.entries[position].parts and ranked >= _RANKER_OVERRULES
                vote = float(voted[position])
                if self._well_phrased[position]:
                    ranked = ranked if adds else 0
                    vote = vote if vote >= _VOTE_QUOTED else min(vote, 0.95 * SURE)
                chances[position,] = max(vote, ranked)

    def _voted(self, query: Query) -> Floats:
        sure_at = _VOTE_SURE if query.vector.size else _VOTE_SURE_ON_GRAMS
        return logistic(_VOTE_SLOPE * (self._index.votes(query) - sure_at))

    def _match(self, group: list[int], confidence: float) -> Match:
        entries = [self._index.entries[position] for position in sorted(group)]
        ids = "+".join(entry.id for entry in entries)
        text = "\n\n".join(entry.text for entry in entries)
        title = self._index.entries[group[0]].title
        return Match(ids, entries[0].source, title, text, confidence)
