"""Finds the goods that a sentence names, and drops the words that only look like one."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from teranga.knowledge.reader.matching import Found, Matcher
from teranga.knowledge.reader.mentions import DEFINITE, LINKS, Mention, mentions_in
from teranga.knowledge.reader.sentences import Sentence

DETERMINERS = DEFINITE | LINKS | {"les", "des", "un", "une", "vos", "an", "some", "any"}
_REFUSING = {"sans", "no", "without", "hold"}
# Customers ask whether a shop has these, and no price list says.
_NO_GOODS = re.compile(
    r"(remise|reduction|promo|promotion|avantage|garantie|facture|credit|wifi|parking|etat|pose"
    r"|installation|reprise|discount|warranty|invoice)s?"
)
_LONGEST_NAME = 4
_MOST_OF_EACH = 6
# A larger number is sooner a size than a quantity, where the product comes in that size.
_USUAL_QUANTITY = 12


@dataclass(frozen=True)
class Goods:
    matcher: Matcher
    sentence: Sentence
    # The variants last talked about.
    subject: Collection[str]

    def named(self, earlier: list[Found]) -> list[Found]:
        """`earlier` holds those of the message's earlier sentences. One may be completed here."""
        goods: list[Found] = []
        for mention in mentions_in(self.sentence, self.matcher.shelves):
            last = next(reversed(earlier + goods), None)
            if not (mention.names or mention.options):
                if self.sentence.marks.get(mention.first + 1) == "each":
                    goods += self._of_each(mention.quantity, earlier + goods)
                    continue
                goods += self._counted(mention, last)
                continue
            # "En rouge" and "la recharge" have no word that says what the product is.
            details = last if self.matcher.shelves.heads.isdisjoint(mention.names) else None
            found = self.matcher.find(
                self.sentence, mention, details.ids if details else self.subject
            )
            if not found or self._is_spurious(found):
                continue
            self._mark(found)
            if details and _completes(found, details):
                details.ids, details.text = found.ids, f"{details.text} {found.text}"
                details.is_unlisted |= found.is_unlisted
                if found.quantity is not None:
                    details.quantity, details.mention.by_article = (
                        found.quantity,
                        mention.by_article,
                    )
            else:
                goods.append(found)
        both = self.sentence.has("both") and len(self.subject) == 2 and not earlier + goods
        return self._of_each(1, []) if both else goods

    def _of_each(self, quantity: float | None, named: list[Found]) -> list[Found]:
        """Count "2 de chaque" for all that she has named, or else was shown."""
        for found in named:
            found.quantity, found.mention.by_article = found.quantity or quantity, False
        is_few = len(self.subject) <= _MOST_OF_EACH
        return [] if named or not is_few else [Found.of([id_], quantity) for id_ in self.subject]

    def unlisted(self, position: int) -> Found | None:
        """Read from here the name of a product that the shop does not have, if there is one."""
        sentence = self.sentence
        left = [p for p in sentence.left() if p not in sentence.marks]
        while sentence.plain(position) in DETERMINERS or sentence.key(position).startswith("~"):
            position += 1
        word = sentence.plain(position)
        is_a_thing = len(word) > 2 and not _NO_GOODS.fullmatch(word)
        if position not in left or not is_a_thing or self.matcher.is_generic(word):
            return None
        last = position
        for following in (p for p in left if position < p <= position + _LONGEST_NAME):
            last = following if sentence.between(last, following) <= LINKS else last
        return Found(Mention(position, last), [], None, True, text=sentence.typed(position, last))

    def _mark(self, found: Found) -> None:
        sentence, mention = self.sentence, found.mention
        for position in range(mention.first, mention.last + 1):
            word = sentence.words[position]
            is_its_own = position in mention.named_at or word in mention.options or word.is_number
            if found.is_unlisted or (is_its_own and word not in found.spare):
                sentence.marks.setdefault(position, "product")
        is_count = mention.quantity is not None and sentence.words[mention.first].is_number
        found.text = sentence.typed(min(mention.first + is_count, mention.last), mention.last)

    def _counted(self, mention: Mention, last: Found | None) -> list[Found]:
        """Place a quantity that has no product of the catalogue after it."""
        sentence, position = self.sentence, mention.first
        if sentence.has_before(position, "address") or sentence.marks.get(position - 1) in {
            "instead",
            "bargain",
        }:
            return []
        is_led = any(
            sentence.marks.get(position - n) in {"buy", "more", "price", "stock"} for n in (1, 2)
        )
        is_of_more = sentence.plain(position + 1) in {"de", "d"} and sentence.key(position + 2)
        if position + 1 in sentence.left() or is_of_more:
            is_listed = last and sentence.plain(position - 1) in {"et", "and", ",", "+", ""}
            is_first = position == 0 and not mention.by_article
            is_wanted = is_led or is_first or (is_listed and not sentence.has("with"))
            if is_wanted and (unlisted := self.unlisted(position + 1)):
                unlisted.quantity = mention.quantity
                return [unlisted]
            if mention.by_article or not is_led:
                return []
        if mention.by_article or (sentence.has_before(position, "place") and not is_led):
            return []
        if not last and (others := self._other_size(position)):
            return [Found(mention, others, None)]
        if last and last.quantity is None:
            last.quantity = mention.quantity
        return (
            [Found(mention, list(self.subject), mention.quantity)]
            if self.subject and not last
            else []
        )

    def _other_size(self, position: int) -> list[str]:
        """The variants of "et pour 6 ?" after the price of a cake for 12, or of "le 128"."""
        sentence, shelves = self.sentence, self.matcher.shelves
        sized = shelves.kin(self.subject) & shelves.holders.get(sentence.key(position), set())
        is_large = (sentence.words[position].number or 0) > _USUAL_QUANTITY
        is_counted = sentence.plain(position - 2) == "en" or sentence.has("total", "hypothesis")
        if is_counted or any("~pack" in shelves.labels[id_].keys for id_ in sized):
            return []
        if shown := sized.intersection(self.subject):
            is_led = sentence.plain(position - 1) in DEFINITE
            is_a_choice = len(shown) < len(self.subject) and (is_led or not sentence.has("buy"))
            sized = shown if is_a_choice or (is_large and shown != set(self.subject)) else set()
        elif not is_large:
            is_asked = (sentence.is_question or sentence.plain(0) == "et") and not sentence.has(
                "buy"
            )
            sized = sized if is_asked and sentence.plain(position - 1) != "et" else set()
        alike = self.matcher.like(
            sized, self.subject, Mention(0, 0, options=[sentence.words[position]])
        )
        return sorted(alike, key=shelves.order.__getitem__)

    def _is_spurious(self, found: Found) -> bool:
        """Whether the words are a topping, a landmark or a turn of phrase, and not a product."""
        sentence, mention, shelves = self.sentence, found.mention, self.matcher.shelves
        first, left = mention.first, sentence.left()
        is_sized = mention.quantity is not None or bool(mention.options)
        is_declined = sentence.between(-1, first) - {"non"} in ({"pas", "de"}, {"pas", "d"})
        if sentence.plain(first - 1) in _REFUSING or (is_declined and not sentence.is_question):
            return True
        if not found.is_counted and sentence.has_before(first, "address"):
            return True
        cues = [p for p in sentence.at("with", "buy", "change") if p < first]
        is_a_topping = sentence.has_before(first, "with") and (
            shelves.language == "en" or sentence.marks[cues[-1]] == "with"
        )
        if not mention.names:
            if sentence.marks.get(first - 1) == "place":
                return True  # "Parcelles unité 15"
            is_described = (first - 1 in left or mention.last + 1 in left) and not found.is_counted
            is_a_thing = any(option.key in shelves.heads for option in mention.options)
            is_vague = found.is_unlisted and bool(set(left) - set(range(first, mention.last + 1)))
            is_said_of_it = (is_described and not sentence.has("instead", "change")) or is_vague
            return (is_a_topping and shelves.language == "en") or (is_said_of_it and not is_a_thing)
        if found.is_whole:  # "coffee with milk", but "burger with fries"
            is_bare = sentence.marks.get(first - 1) == "with" and not is_sized
            return is_bare and shelves.language == "en" and sentence.plain(mention.last)[-1] != "s"
        said = {*mention.names, *(option.key for option in mention.options)}
        if said & shelves.categories or any(said & shelves.labels[i].heads for i in found.ids[:50]):
            is_a_thing = shelves.language != "en" and sentence.plain(first - 1) in DEFINITE
            return is_a_topping and not (is_sized or is_a_thing or sentence.is_question)
        return (is_a_topping and not mention.options) or self._is_a_complement(mention)

    def _is_a_complement(self, mention: Mention) -> bool:
        """Whether a part of a name only describes something else: "yaourt à la mangue"."""
        sentence = self.sentence
        left = [p for p in sentence.left() if not mention.first <= p <= mention.last]
        if self.matcher.shelves.language == "en":
            return mention.first - 1 in left or mention.last + 1 in left
        before = max((p for p in left if p < mention.first), default=None)
        links = set() if before is None else sentence.between(before, mention.first)
        is_common = all(self.matcher.is_generic(sentence.plain(p)) for p in mention.named_at)
        is_a_noun = before is not None and (not before or sentence.plain(before - 1) in DETERMINERS)
        is_linked = (
            links <= LINKS and links != {"la"} if links else is_a_noun
        ) and mention.quantity is None
        return is_linked or (is_common and bool(left) and not mention.options)


def _completes(found: Found, last: Found) -> bool:
    """Whether both are one line, as in "du coca, 2 packs", and not in "1 grand et 2 petits"."""
    counts_again = found.quantity is not None and last.is_counted and found.ids != last.ids
    fits = set(found.ids) <= set(last.ids) or (found.is_unlisted and len(last.ids) > 1)
    return fits and not counts_again
