"""Cuts a text into words, numbers and measures that can be compared with a catalogue's."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from teranga.domain.text import fold
from teranga.knowledge.local import lexicon

SIZE_LEADS = {"taille", "pointure", "size", "numero"}
_TOKEN = re.compile(
    r"""(?P<number>(?:(?<=[^\n]\ )-)?
        (?:[1-9]\d{0,2}(?:[ .\u00a0\u202f]000)+(?!\d) | 1/[24] | \d{1,12}(?:[.,]\d{1,3}(?!\d))?))
    | (?P<word>[^\W\d_²]+(?:\d+[^\W\d_]*)?) (?P<elided>['’](?=\s?\w))?
    | (?P<mark>[,;.!?\n+&×*]) | (?P<yes>[👍👌✅🆗])""",
    re.VERBOSE,
)
_UNITS = {
    word: (base, factor)
    for base, factor, words in (
        ("g", 10**6, "tonne tonnes"),
        ("g", 1000, "kg kgs kilo kilos kilogramme kilogrammes klo"),
        ("g", 1, "g gr gramme grammes"),
        ("ml", 1000, "l litre litres liter liters lt ltr"),
        ("ml", 10, "cl"),
        ("ml", 1, "ml"),
        ("mm", 1000, "m metre metres meter meters"),
        ("mm", 10, "cm"),
        ("mm", 1, "mm"),
        ("go", 1, "go gb giga gigas"),
        ("w", 1, "w watt watts"),
    )
    for word in words.split()
}
_FRENCH = "un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze"
_ENGLISH = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_NUMBERS = {
    "fr": {word: n for n, word in enumerate(_FRENCH.split(), 1)} | {
        "une": 1, "seize": 16, "vingt": 20, "vingts": 20, "trente": 30, "quarante": 40,
        "cinquante": 50, "soixante": 60, "cent": 100, "cents": 100, "mille": 1000,
        "million": 10**6, "millions": 10**6, "dizaine": 10, "vingtaine": 20, "juroomi": 5,
        "teemeer": 100, "seven": 7,
    },
    "en": {word: n for n, word in enumerate(_ENGLISH.split(), 1)} | {
        "a": 1, "an": 1, "couple": 2, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40,
        "fifty": 50, "hundred": 100, "thousand": 1000, "million": 10**6,
    },
}  # fmt: skip


@dataclass(frozen=True)
class Word:
    # Folded, and spelt out if it was an SMS form.
    plain: str
    # What is compared: "" for a word with no topic, "#2" for a number, "=1500ml" for a measure,
    # "~rouge" for a word that only tells variants apart.
    key: str
    start: int
    end: int
    # A number's value, or a measure's as it was typed.
    number: float | None = None

    @property
    def is_number(self) -> bool:
        return self.key.startswith("#")

    @property
    def kind(self) -> str | None:
        return kind_of(self.key)


@cache
def _options() -> dict[str, tuple[str, str]]:
    """Each folded word that only tells variants apart, with its key and its kind."""
    groups = (line.split(": ") for line in lexicon.lines("options"))
    return {
        fold(word): (f"~{fold(words.partition(',')[0])}", kind)
        for kind, words in groups
        for word in words.split(", ")
    }


def kind_of(key: str) -> str | None:
    """A measure's unit, or "size", "colour", "pack" or "single". None for any other word."""
    if key.startswith("="):
        return key.lstrip("=0123456789.e+-")
    return _options()[key[1:]][1] if key.startswith("~") and "+" not in key else None


def amount_of(key: str) -> float:
    """A measure's size, in its smallest unit."""
    return float(key[1:].rstrip("glmow"))


def unit_of(word: str) -> str | None:
    """The key of one kilo, litre or metre, for a product that is sold by it."""
    base, factor = _UNITS.get(word, ("", 0))
    return f"={factor}{base}" if factor >= 1000 and len(word) > 1 else None


@lru_cache(maxsize=20_000)
def key_of(word: str) -> str:
    """The same for a word's singular, plural and feminine."""
    if word in _options():
        return _options()[word][0]
    word = re.sub(r"(?<=..)ies?$", "y", word)
    return re.sub(r"(?<=...)(e?e?s|x|e?e)$", "", word)


def words_of(text: str, language: str, kept: Container[str] | None = None) -> list[Word]:
    """SMS forms are spelt out, but for those whose key is `kept`. With None, all are kept."""
    words: list[Word] = []
    for word in _typed(text, language, kept):
        if words and (joined := _joined(words[-1], word, text)):
            words[-1] = joined
        elif (
            word.key == "~demi" and words[1:] and (more := _and_a_half(words[-2], words[-1], word))
        ):
            words[-2:] = [more]
        else:
            words.append(word)
    return words


def _typed(text: str, language: str, kept: Container[str] | None) -> Iterator[Word]:
    for found in _TOKEN.finditer(text):
        start, end = found.span()
        if figure := found["number"]:
            figure = {"1/2": "0.5", "1/4": "0.25"}.get(figure) or re.sub(r"\D(?=000)", "", figure)
            yield _number(float(figure.replace(",", ".")), start, end)
        elif not found["word"]:
            plain = "oui" if found["yes"] else "x" if found[0] in "×*" else found[0]
            yield Word(plain, "", start, end)
        elif found["elided"] and len(found["word"]) < 3:
            yield Word(fold(found["word"]), "", start, end)
        else:
            yield from _spelt(fold(found["word"]), language, kept, start, end)


def _spelt(
    word: str, language: str, kept: Container[str] | None, start: int, end: int
) -> Iterator[Word]:
    if word in {"st", "ste"} and (kept is None or "saint" in kept):
        word = word.replace("st", "saint")
    if word.isalpha() and word not in _options():
        word = re.sub(r"(.)\1{2,}", r"\1", word)  # "ouiii"
    is_kept = word in _options() or ((kept is None or key_of(word) in kept) and len(word) > 1)
    is_english = language == "en" and lexicon.is_function_word(word, "en")
    standard = word if is_kept or is_english else fold(lexicon.spelled_out(word))
    is_a_model = standard == word and re.fullmatch(r"[^\Wdl\d]\d{1,3}", word)  # "s24"
    is_whole = (is_kept or is_a_model) and not re.fullmatch(r"x\d+", word)
    for part in [word] if is_whole else re.findall(r"\d{1,12}|[^\W\d]+", standard):
        if part.isdecimal():
            yield _number(int(part), start, end)
        elif (number := _NUMBERS[language].get(part)) is not None:
            yield replace(_number(number, start, end), plain=part)
        elif part in _options() and (len(part) > 1 or part == word):
            yield Word(part, key_of(part), start, end)
        else:
            is_sold = is_kept and kept is not None and len(part) > 4  # "savons" may be soaps
            is_empty = len(part) == 1 or (lexicon.is_function_word(part, language) and not is_sold)
            yield Word(part, "" if is_empty else key_of(part), start, end)


def _number(value: float, start: int, end: int) -> Word:
    return Word(f"{value:.12g}", f"#{value:.12g}", start, end, value)


def _and_a_half(measure: Word, link: Word, half: Word) -> Word | None:
    """Make one word of "2 kilos et demi"."""
    if link.plain != "et" or not measure.number or not measure.key.startswith("="):
        return None
    number = measure.number + 0.5
    key = f"={amount_of(measure.key) / measure.number * number:.12g}{measure.kind}"
    return Word(f"{measure.plain} et demi", key, measure.start, half.end, number)


def _joined(before: Word, word: Word, text: str) -> Word | None:
    """Make one word of "1,5 L", of "demi kilo", of "vingt-cinq" or of "extra large"."""
    plain, number = f"{before.plain} {word.plain}", before.number
    if word.plain in _UNITS and (before.is_number or before.key == "~demi"):
        if text[word.end - 1] in "'’" or (
            len(word.plain) < 3 and before.plain.isalpha() and word.plain != "kg"
        ):
            return None
        base, factor = _UNITS[word.plain]
        number = 0.5 if number is None else number
        return Word(plain, f"={number * factor:.12g}{base}", before.start, word.end, number)
    if number and word.number and before.is_number and word.is_number and word.plain.isalpha():
        multiplies = word.number >= 100 or word.plain.endswith("aine") or word.plain == "couple"
        if multiplies or (number, word.number) == (4, 20):
            return replace(_number(number * word.number, before.start, word.end), plain=plain)
        if before.plain[0].isalpha() and number % 5 == 0 and word.number < number:
            return replace(_number(number + word.number, before.start, word.end), plain=plain)
    if before.key == "~extra" and word.key == "~grand":
        return Word(plain, "~xl", before.start, word.end)
    return None
