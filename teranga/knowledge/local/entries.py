"""Passages as entries: one for each thing that can be said, with the texts that lead to it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Literal

from teranga.knowledge.passages import Passage
from teranga.knowledge.reading.columns import role_of

_FACT_ROLES = {"price", "amount", "stock", "status", "delay", "reference"}
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n(?:- )?")


@dataclass(frozen=True)
class Entry:
    kind: Literal["faq", "row", "prose"]
    source: str
    title: str
    text: str
    # What the entry is called: its questions, its heading, or each product or place in a row.
    names: tuple[str, ...]
    # Whole texts that a customer's message may resemble.
    keys: tuple[str, ...]
    # The smaller pieces of `text`, likewise.
    parts: tuple[str, ...] = ()
    # Words that hold for a whole table: its heading and its columns' names.
    context: str = ""
    is_delivery: bool = False

    @cached_property
    def id(self) -> str:
        """The same in every worker, and in every version of the files that says the same."""
        return hashlib.sha256(f"{self.title}\n{self.text}".encode()).hexdigest()[:10]


def entries_of(passages: Iterable[Passage]) -> list[Entry]:
    entries = []
    phrasings: dict[str, list[Passage]] = defaultdict(list)
    for passage in dict.fromkeys(passages):
        if passage.question:
            phrasings[_answer_key(passage)].append(passage)
        else:
            entries.append(_row(passage) if passage.cells else _prose(passage))
    return [*map(_faq, phrasings.values()), *entries]


def _answer_key(passage: Passage) -> str:
    # Two questions that are both answered "Oui" are not phrasings of one.
    bare = re.fullmatch(r"(?i)(oui|non|yes|no)\W*", passage.text)
    return f"{passage.question}\n{passage.text}" if bare else passage.text


def _faq(rows: list[Passage]) -> Entry:
    questions = tuple(dict.fromkeys(row.question or "" for row in rows))
    text = rows[0].text
    parts = () if len(text.split()) < 2 else (f"{questions[0]} {text}", text)
    return Entry("faq", rows[0].source, questions[0], text, questions, questions, parts)


def _row(passage: Passage) -> Entry:
    named = [
        value
        for column, value in passage.cells
        if role_of(column) not in _FACT_ROLES and len(value) <= 120
    ] or [passage.cells[0][1]]
    title = " ".join(named)
    roles = {role_of(column) for column, _ in passage.cells}
    places = [value for column, value in passage.cells if role_of(column) == "place"]
    main = next((value for column, value in passage.cells if role_of(column) == "name"), named[0])
    names = [name for value in places or [main] for name in re.split(r", ?| / |;| et ", value)]
    # A table of places and fees is about delivery, whether or not it says so.
    topics = [
        "livraison" if places and roles & {"price", "delay"} else "",
        "prix" if "price" in roles else "",
        "disponible" if "stock" in roles else "",
        "délai temps durée jours" if "delay" in roles else "",
    ]
    columns = [column for column, _ in passage.cells]
    context = " ".join([passage.heading, _file_words(passage), *topics, *columns])
    key = f"{topics[0]} {title}".strip()
    return Entry(
        "row",
        passage.source,
        title,
        passage.text,
        tuple(names),
        (key,),
        (),
        context,
        bool(topics[0]),
    )


def _prose(passage: Passage) -> Entry:
    heading = passage.heading.capitalize() if passage.heading.isupper() else passage.heading
    sentences = [part.strip("- ") for part in _SENTENCE_END.split(passage.text) if part.strip()]
    title = heading or passage.text[:60]
    parts = tuple(f"{heading} : {sentence}" if heading else sentence for sentence in sentences)
    return Entry("prose", passage.source, title, passage.text, (title,), (title,), parts)


def _file_words(passage: Passage) -> str:
    return "" if passage.heading else PurePath(passage.source).stem
