"""Ties lessons to the catalogue by its products' ids, so that a price has one source."""

import re
from collections.abc import Iterable

from teranga.domain.likeness import alike, amounts, figures, stems
from teranga.domain.moves import QUESTIONS
from teranga.knowledge.passages import Passage
from teranga.knowledge.reader.notes import Judges
from teranga.knowledge.reader.reader import Reader
from teranga.knowledge.reader.shelves import Shelves
from teranga.knowledge.reader.words import words_of
from teranga.knowledge.shop import Shop
from teranga.knowledge.taught import SOURCE

_ASKING = stems("quel quelle combien coute coutent prix tarif savoir voudrais how much what price")


class Corrections:
    def __init__(self, shop: Shop, shelves: Shelves) -> None:
        self._shelves = shelves
        self._reader = Reader(shelves, lambda _: False, Judges(lambda _: "", lambda _: True))
        taught = [passage for passage in shop.passages if passage.source == SOURCE]
        stale = {passage.text for passage in taught if self._quotes_an_old_price(passage)}
        self.passages = [p for p in shop.passages if p.source != SOURCE or p.text not in stale]
        # A question that was taught a product keeps leading to it, at the price of the day.
        led = [*shop.phrasings, *((p.question or "", p.text) for p in taught if p.text in stale)]
        self._leads = [(asked, ids) for asked, answer in led if (ids := self._named(answer))]
        wrongs = [wrong for _, wrong in shop.mistakes]
        self._right = {p.text for p in taught if not any(p.text in wrong for wrong in wrongs)}
        questions = {p.question for p in taught if p.text in self._right - stale}
        self._put_right = [asked for asked, _ in shop.mistakes if asked in questions]
        self._mistakes = [(asked, wrong, self._named(wrong)) for asked, wrong in shop.mistakes]

    def is_put_right(self, message: str) -> bool:
        """Whether staff marked the reply to such a message as wrong, and taught another."""
        return any(_asks_the_same(message, asked) for asked in self._put_right)

    def variants_for(self, message: str) -> tuple[str, ...]:
        """The variants that staff have tied to such a message."""
        ids = next((ids for asked, ids in self._leads if alike(message, asked)), ())
        return tuple(sorted(ids, key=self._shelves.order.__getitem__))

    def is_mistake(self, message: str, answer: str) -> bool:
        """Whether staff have marked such an answer as wrong for such a message."""
        if answer.strip() in self._right:
            return False
        named = self._named(answer) if any(ids for _, _, ids in self._mistakes) else set()
        for asked, wrong, ids in self._mistakes:
            if ids and ids == named:
                # If she had named it, the fault was its price, and a new one is the correction.
                was_the_price = ids <= self._named(asked)
                is_old = amounts(answer) <= amounts(wrong)
                if is_old if was_the_price else _asks_the_same(message, asked):
                    return True
            elif (
                _asks_the_same(message, asked)
                and alike(answer, wrong)
                and figures(answer) == figures(wrong)
            ):
                return True
        return False

    def _named(self, text: str) -> set[str]:
        """The variants whose whole name is in the text. Of several, those that say the most."""
        shelves = self._shelves
        said = {word.key for word in words_of(text[:1000], shelves.language, shelves.known)}
        near = set().union(*(shelves.holders[key] for key in said & shelves.heads))
        labels = {id_: shelves.labels[id_] for id_ in near}
        shared = {
            id_: sum(key[0] != "#" for key in label.keys & said)
            for id_, label in labels.items()
            if any(name <= said for name in label.names)
        }
        return {id_ for id_, count in shared.items() if count == max(shared.values())}

    def _quotes_an_old_price(self, lesson: Passage) -> bool:
        """Whether it gives a product or a place an amount that the files do not."""
        if not (quoted := amounts(lesson.text)):
            return False
        reading = self._reader.read(lesson.question or "", self._shelves.language)
        asked = (
            []
            if reading.unexplained
            else [m for m in reading.moves if m.kind in QUESTIONS - {"unlisted"}]
        )
        ids = {id_ for move in asked for id_ in move.ids}
        places = {move.text for move in asked if move.kind == "delivery"}
        for sentence in re.split(r"(?<=[.!?])\s+|\n", lesson.text):
            if amounts(sentence):
                ids |= self._named(sentence)
                places |= {self._reader.place_in(sentence)} if "livr" in sentence.lower() else set()
        current = self._amounts(ids, places)
        return bool(current) and not quoted <= current

    def _amounts(self, ids: Iterable[str], places: set[str]) -> set[int]:
        catalogue, current = self._shelves.catalogue, set()
        for variant in catalogue.find(ids):
            current |= {variant.price, *dict(variant.tiers).values(), *amounts(variant.name)}
        for place in places & catalogue.by_place.keys():
            current |= {catalogue.by_place[place].fee, catalogue.by_place[place].free_from}
        return {amount for amount in current if amount is not None}


def _asks_the_same(message: str, question: str) -> bool:
    ours, theirs = stems(message) - _ASKING, stems(question) - _ASKING
    return theirs <= ours and (ours == theirs or alike(message, question))
