"""Groups a sentence's words into mentions: a product, how she wants it, and how many."""

from collections import Counter
from dataclasses import dataclass, field

from teranga.knowledge.reader.sentences import Sentence
from teranga.knowledge.reader.shelves import Shelves
from teranga.knowledge.reader.words import SIZE_LEADS, Word

LINKS = {"de", "d", "du", "en", "au", "aux", "of", "a", "la", "l"}
DEFINITE = {"le", "la", "l", "ce", "cet", "cette", "the", "that", "this", "votre", "your"}
_ARTICLES = {"un", "une", "a", "an"}
_BREAKS = {",", ";", "+", "&", ".", "et", "and", "puis", "plus", "ou", "or", "mais", "but", "te"}
# After these, a number is no quantity.
_NOT_GOODS = {
    "h", "heure", "heures", "min", "minutes", "jour", "jours", "semaine", "semaines", "mois",
    "ans", "fois", "personnes", "e", "eme", "f", "fr", "francs", "fcfa", "cfa", "pm", "am",
    "people", "peu", "little", "bit", "question", "k",
}  # fmt: skip
_LONGEST_GAP = 3


@dataclass
class Mention:
    first: int
    last: int
    # The keys that name it, and the words that only choose among its variants.
    names: list[str] = field(default_factory=list)
    options: list[Word] = field(default_factory=list)
    quantity: float | None = None
    # The quantity is only "un" or "a".
    by_article: bool = False
    # Where its name begins and ends.
    named_at: list[int] = field(default_factory=list)

    @property
    def is_a_size(self) -> bool:
        """Whether it names no product, as "en rouge" and "10 parts" do not."""
        return all(name.startswith("@") for name in self.names)

    def take(self, position: int, word: Word) -> None:
        self.last = position
        if word.kind or word.is_number:
            self.options.append(word)
        else:
            self.names += word.key.split("+")
            self.named_at.append(position)


def mentions_in(sentence: Sentence, shelves: Shelves) -> list[Mention]:
    """One with neither names nor options is a quantity that stands alone."""
    mentions: list[Mention] = []
    current: Mention | None = None
    for position, word in enumerate(sentence.words):
        mark = sentence.marks.get(position)
        is_far = current and position - current.last > _LONGEST_GAP
        if word.plain in _BREAKS or mark not in {None, "filler", "price"} or is_far:
            current = None
        if mark or not _may_name(sentence, position, shelves, inside=current is not None):
            continue
        if word.is_number:
            started: Mention | None = _after_a_number(sentence, position, current, shelves)
        elif current and _continues(word, current, shelves):
            current.take(position, word)
            started = current
        else:
            started = _begun(sentence, position, current, shelves)
        if started and started is not current:
            mentions.append(started)
        current = started
    return [m for m in mentions if m.names or m.options or m.quantity is not None]


def _may_name(sentence: Sentence, position: int, shelves: Shelves, *, inside: bool) -> bool:
    word, after = sentence.words[position], sentence.plain(position + 1)
    if word.is_number:
        return after not in _NOT_GOODS and not (word.plain == "neuf" and inside)
    if word.kind == "size" and len(word.plain) == 1:
        is_elided = after[:1] in set("aeiouh") and (sentence.key(position + 1) or after == "il")
        return word.key in shelves.holders and (
            sentence.text[word.start].isupper() or not is_elided
        )
    return bool(word.kind) or shelves.knows(word.key)


def _after_a_number(
    sentence: Sentence, position: int, current: Mention | None, shelves: Shelves
) -> Mention:
    """A number is a size, the quantity of what came before, or that of what follows."""
    word = sentence.words[position]
    if _is_a_size(sentence, position, current, shelves):
        current = current or Mention(position, position)
        current.take(position, word)
        return current
    ends = sentence.plain(position + 1).startswith("seul") or not (
        sentence.key(position + 1) or sentence.plain(position + 1) in {"de", "d", "of", "x"}
    )
    by_article = word.plain in _ARTICLES
    if (
        current
        and current.quantity is None
        and not by_article
        and (ends or sentence.plain(position - 1) == "x")
    ):
        current.quantity, current.last = word.number, position
        return current
    return Mention(position, position, quantity=word.number, by_article=by_article and not ends)


def _is_a_size(
    sentence: Sentence, position: int, current: Mention | None, shelves: Shelves
) -> bool:
    word, before, following = (
        sentence.words[position],
        sentence.plain(position - 1),
        sentence.key(position + 1),
    )
    if word.plain.isalpha() or before == "x":
        return False
    if before in SIZE_LEADS:
        return True
    names = current.names if current else []
    if names and "." in word.key and shelves.holding([*names, word.key]):
        return True
    is_packed = sentence.words[position + 1].kind in {"pack", "single"} if following else False
    is_another = following in shelves.heads and not shelves.holding([*names, following])
    if position + 1 not in sentence.marks and (is_packed or is_another):
        return False
    if not (current and names):
        is_led = before in {"en", "le", "la", "de", "du"} and position - 1 not in sentence.marks
        return word.key in shelves.holders and (is_led or bool(current and current.options))
    if any(
        option.is_number and shelves.holding([*names, option.key]) for option in current.options
    ):
        return bool(
            shelves.holding([*names, word.key, *(option.key for option in current.options)])
        )
    ids = shelves.holding(names)
    is_numbered = position == current.last + 1 and (
        2 * sum(_has_a_bare_number(shelves, id_) for id_ in ids) > len(ids)
    )
    return (
        is_numbered
        or before in {"de", "en"}
        or not ids.isdisjoint(shelves.holders.get(word.key, ()))
    )


def _has_a_bare_number(shelves: Shelves, id_: str) -> bool:
    """Whether a number is part of the name, as in "iPhone 13", and not of a measure."""
    keys = shelves.labels[id_].keys
    kinds = Counter(key[0] for key in keys)
    return kinds["#"] > kinds["="] + kinds["@"] and "~pack" not in keys


def _continues(word: Word, current: Mention, shelves: Shelves) -> bool:
    if word.kind in {"pack", "single"}:
        return True
    if not word.kind:
        return not current.names or bool(shelves.holding([*current.names, word.key]))
    rivals = [
        other for other in current.options if other.kind == word.kind and other.key != word.key
    ]
    # In "50 m de câble 2,5 mm", the first measure is the quantity.
    counts = (
        bool(current.names)
        and rivals[:1] == current.options[:1]
        and current.first < current.named_at[0]
    )
    fits = shelves.holding([*current.names, word.key, *(other.key for other in rivals)])
    return not rivals or bool(fits) or (counts and word.key.startswith("="))


def _begun(
    sentence: Sentence, position: int, current: Mention | None, shelves: Shelves
) -> Mention | None:
    """Start a mention, with the sizes just before it that the one before had taken."""
    word = sentence.words[position]
    if current and current.last in current.named_at and not word.kind and shelves.language != "en":
        # "Huile de karité" is one thing, in a shop that has other oils and a shea butter.
        links = sentence.between(current.last, position)
        if links <= LINKS and (links or word.key not in shelves.heads):
            return None
    mention = Mention(position, position)
    while current and current.options and not word.kind and current.last == mention.first - 1:
        option = current.options[-1]
        leads = option.kind == "size" and (shelves.language == "en" or option.key == "~demi")
        if option is not sentence.words[current.last] or not (leads or option.kind == "pack"):
            break
        mention.options.insert(0, current.options.pop())
        mention.first, current.last = current.last, current.last - 1
    mention.take(position, word)
    return mention
