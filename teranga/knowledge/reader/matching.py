"""Finds the variants that a mention means, given what was being talked about."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import islice
from typing import Self

from teranga.domain.text import fold
from teranga.knowledge.reader.mentions import DEFINITE, LINKS, Mention
from teranga.knowledge.reader.sentences import Sentence
from teranga.knowledge.reader.shelves import Keys, Label, Shelves
from teranga.knowledge.reader.words import Word, amount_of, kind_of

_PACKAGING = {"pack", "single"}
_PACKS = ("~pack", "~carton", "~casier", "~caisse", "~lot", "~paquet")
_CRATES = {"~carton", "~casier", "~caisse"}
_PACK_OF = re.compile(
    r"\b(?:plateau|boite|barquette|lot) de ([1-9]\d*)\b(?! ?(?:k?g|[cm]?l)\b)|\bdouzaine"
)
# What a kilo, a litre and a metre are in a measure's key.
_WHOLE_UNIT = 1000
# Of a great many variants, these stand for the others.
_SAMPLE = 100


@dataclass
class Found:
    mention: Mention
    ids: list[str]
    quantity: float | None
    # The shop has no such product, size or colour. `ids` are then the nearest.
    is_unlisted: bool = False
    # She said a whole name, and not only a part of one.
    is_whole: bool = False
    # Her words that chose nothing, and that are worth a note.
    spare: list[Word] = field(default_factory=list)
    # As she typed it.
    text: str = ""

    @classmethod
    def of(cls, ids: Collection[str], quantity: float | None) -> Self:
        """Goods that no word of the sentence names."""
        return cls(Mention(0, -1), list(ids), quantity)

    @property
    def is_counted(self) -> bool:
        return self.quantity is not None and not self.mention.by_article


@dataclass(frozen=True)
class Matcher:
    shelves: Shelves
    # Whether customers use a word of anything, as they do "payer" or "demain".
    is_generic: Callable[[str], bool]

    def find(self, sentence: Sentence, mention: Mention, subject: Collection[str]) -> Found | None:
        """`subject` holds the variants last talked about. None if these words name nothing."""
        shelves, names = self.shelves, mention.names
        ids = shelves.holding(names) if names else shelves.kin(subject)
        heads = [option.key for option in mention.options if option.key in shelves.heads]
        if not names and heads and ids.isdisjoint(shelves.holders[heads[0]]):  # "le sac"
            names, ids = heads[:1], shelves.holding(heads[:1])
        if not ids:
            return None
        found = Found(mention, [], mention.quantity)
        ids = self._chosen(ids, [o for o in mention.options if o.key not in names], found)
        ids = ids if mention.names or len(subject) > 1 else ids.intersection(subject) or ids
        ids = self._best(ids, {*names, *(option.key for option in mention.options)}, found)
        goes_on = (
            (mention.is_a_size and names == mention.names)
            or not ids.isdisjoint(subject)
            or _follows(sentence, mention)
        )
        if goes_on and not found.is_unlisted:
            ids = self.like(ids, subject, mention)
        found.ids = sorted(ids, key=shelves.order.__getitem__)
        self._pack(found)
        is_one = any(o.key[0] == "=" and " " in o.plain and o.number == 1 for o in mention.options)
        if is_one and all(v.is_by_measure for v in shelves.catalogue.find(found.ids[:_SAMPLE])):
            found.quantity, mention.by_article = found.quantity or 1, False  # "un kilo"
        if mention.names:
            self._check_complement(sentence, found)
        return found

    def _chosen(self, ids: set[str], options: list[Word], found: Found) -> set[str]:
        """Narrow by each size, colour and pack. One that no variant has is noted in `found`."""
        unused = []
        for option in sorted(options, key=lambda word: word.kind in _PACKAGING):
            if fitting := self._fitting(ids, option, found):
                ids = fitting
            else:
                unused.append(option)
        for option in unused:
            is_open = found.quantity is None or found.mention.by_article  # "un demi kilo"
            if count := self._count(ids, option) if is_open else None:
                found.mention.by_article = False
                found.quantity, ids = count, (ids & self._sold_by(option)) or ids
            elif option.key == "~douzaine":
                found.quantity = 12 * (found.quantity or 1)
            elif option.key in _CRATES and not self._keys(ids, "single"):
                found.quantity = None  # how many are in a crate is not known, so ask
                found.spare.append(option)
            elif option.kind not in _PACKAGING:
                is_a_choice = option.is_number or self._keys(ids, option.kind)
                found.is_unlisted |= bool(is_a_choice)
                found.spare += [] if is_a_choice else [option]
        mention = found.mention
        leads = (
            options
            and options[0].key[0] == "="
            and mention.first < min(mention.named_at, default=0)
        )
        if leads and found.quantity is None and not unused:  # "25 kg de riz" is one bag
            found.quantity, mention.by_article = 1, options[0].number != 1
        return ids

    def _pack(self, found: Found) -> None:
        """Take "50 pastels" as one tray, where they come only by the tray of 50."""
        count, mention = found.quantity or 0, found.mention
        is_packed = any(o.kind in _PACKAGING or o.is_number for o in mention.options)
        if count < 10 or is_packed or not mention.names or len(found.ids) > _SAMPLE:
            return
        packs = [_PACK_OF.search(fold(v.name)) for v in self.shelves.catalogue.find(found.ids)]
        sizes = {id_: int(p[1] or 12) for id_, p in zip(found.ids, packs, strict=True) if p}
        whole = [size for size in sizes.values() if count % size == 0]
        if whole and all(packs):
            found.ids = [id_ for id_, size in sizes.items() if size == max(whole)]
            found.quantity = count / max(whole)

    def _fitting(self, ids: set[str], option: Word, found: Found) -> set[str]:
        holders, labels = self.shelves.holders, self.shelves.labels
        fitting = ids & holders.get(option.key, set())
        if option.kind == "pack":
            return fitting or {i for i in ids if labels[i].keys.intersection(_PACKS)}
        if option.kind == "single":
            # "Une bouteille de gaz" may be a refill: it does not name "bouteille complète".
            named = {i for i in fitting if not _is_a_part(option.key, labels[i].others)}
            is_packed = any(other.kind == "pack" for other in found.mention.options)
            is_counted = found.mention.quantity is not None and not is_packed
            return ((named or ids) & holders.get("~unite", set()) if is_counted else set()) or named
        if not fitting and option.key.startswith("="):  # "12 kg" for 12,5 kg
            size, rounded = amount_of(option.key), holders.get(f"#{option.number:g}", set())
            near = {k for k in self._keys(ids, option.kind) if size < amount_of(k) < 1.1 * size}
            return {i for i in ids & rounded if labels[i].keys & near}
        if not fitting and option.key in {"~petit", "~grand"} and not self._keys(ids, "size"):
            return self._at_an_end(ids, -(option.key == "~grand"))
        return fitting

    def _at_an_end(self, ids: set[str], end: int) -> set[str]:
        """The smallest or the largest, by their measures or else by one product's prices."""
        sizes = sorted(
            (k for unit in ("g", "ml", "mm") for k in self._keys(ids, unit)), key=amount_of
        )
        if len(sizes) > 1:
            return ids & self.shelves.holders[sizes[end]]
        variants = sorted(
            self.shelves.catalogue.find(islice(ids, _SAMPLE)), key=lambda v: v.price or 0
        )
        words = {frozenset(filter(str.isalpha, self.shelves.labels[v.id].keys)) for v in variants}
        is_one = len(words) == 1 < len({v.price for v in variants})
        return {variants[end].id} if is_one else set()

    def _keys(self, ids: set[str], kind: str | None) -> set[str]:
        labels = map(self.shelves.labels.__getitem__, islice(ids, _SAMPLE))
        return {key for label in labels for key in label.keys if kind_of(key) == kind}

    def _sold_by(self, option: Word) -> set[str]:
        return self.shelves.holders.get(f"={_WHOLE_UNIT}{option.kind}", set())

    def _count(self, ids: set[str], option: Word) -> float | None:
        """Take "3 kg de riz" as three where rice is sold loose, and a tonne as twenty bags."""
        if option.kind not in {"g", "ml", "mm"}:
            return None
        size, sizes = amount_of(option.key), self._keys(ids, option.kind)
        if ids & self._sold_by(option) or (not sizes and size >= _WHOLE_UNIT):
            return size / _WHOLE_UNIT
        count = size / amount_of(sizes.pop()) if len(sizes) == 1 and size >= 10**6 else 0.5
        return count if count == int(count) else None

    def _best(self, ids: set[str], said: set[str], found: Found) -> set[str]:
        """Prefer the variants of which she said whole names: "fries" is not "garlic fries"."""
        labels = self.shelves.labels

        def loose_words(id_: str) -> tuple[int, bool]:
            label = labels[id_]
            whole = [keys for keys in (*label.names, *label.others) if keys <= said]
            loose = (said & label.keys).difference(*whole)
            return sum(key[0] not in "#=" for key in loose), not (said & label.heads or whole)

        scores = {id_: loose_words(id_) for id_ in ids}
        least = min(scores.values())
        best = {id_ for id_, score in scores.items() if score == least}
        # "Spark 30" is the phone, and not the "Écran Tecno Spark 30".
        heads = {head for id_ in islice(best, _SAMPLE) for head in labels[id_].heads}
        best = {i for i in best if not _is_for_another(labels[i], heads, said)} or best
        found.is_whole = any(
            keys <= said for i in islice(best, _SAMPLE) for keys in labels[i].names
        )
        return best

    def like(self, ids: set[str], subject: Collection[str], mention: Mention) -> set[str]:
        """Keep of the subject what she did not change: "et en rouge ?" keeps the size."""
        changed = {option.kind for option in mention.options} - {None}
        changed |= _PACKAGING if changed & _PACKAGING else set()
        has_a_figure = any(option.number is not None for option in mention.options)
        for key in self.shelves.shared_keys(subject):
            if not (kind_of(key) in changed or (has_a_figure and key[0] in "#@")):
                ids = (ids & self.shelves.holders[key]) or ids
        return ids

    def _check_complement(self, sentence: Sentence, found: Found) -> None:
        """Mark as unlisted a "collier en or", where the shop has a "collier en perles"."""
        mention, named = found.mention, found.mention.named_at[-1]
        following = next((p for p in sentence.left() if p > named), None)
        if following is None or sentence.words[following].kind or following in sentence.marks:
            return
        word, links = sentence.words[following], sentence.between(named, following)
        is_anothers = self.shelves.knows(word.key) and self.shelves.language != "en"
        if links:
            completes = links <= LINKS and links not in ({"a"}, {"la"}, {"l"})
        else:
            is_asked = sentence.has("price", "stock") and not sentence.has("buy")
            completes = (
                is_anothers or self._fits_many(mention) or (is_asked and len(word.plain) > 6)
            )
        completes = completes and (is_anothers or not self.is_generic(word.plain))
        if (completes and not found.is_whole) or (word.plain[-1].isdigit() and not links):
            found.is_unlisted, mention.last = True, max(following, mention.last)

    def _fits_many(self, mention: Mention) -> bool:
        """Whether the name fits several products, as "savon" does, so the next word matters."""
        variants = self.shelves.catalogue.find(islice(self.shelves.holding(mention.names), _SAMPLE))
        is_french = self.shelves.language != "en"
        return is_french and len(mention.names) == 1 < len({v.product_id for v in variants})


def _is_for_another(label: Label, heads: set[str], said: set[str]) -> bool:
    others = heads - label.heads
    return said.isdisjoint(label.heads) and any(name & others for name in label.names[:1])


def _is_a_part(key: str, others: tuple[Keys, ...]) -> bool:
    return any(
        key in keys and len(keys) > 1 and not any(map(kind_of, keys - {key})) for keys in others
    )


def _follows(sentence: Sentence, mention: Mention) -> bool:
    """Whether the sentence goes on from the last: "et la mangue ?"."""
    before = sentence.between(-1, mention.first)
    is_asked = sentence.is_question or bool(before & DEFINITE)
    is_first = not sentence.has_before(mention.first, "product", "buy")
    return bool(before & {"et", "and"}) and is_asked and is_first and mention.quantity is None
